package limber.core

import limber.CoreParam

/** Builds the core that has the control which `p` asks for. */
object Cores {
  def apply(p: CoreParam): AnyCore = if (p.plain) new PlainCore(p) else new Core(p)
}
