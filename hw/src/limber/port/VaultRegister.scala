package limber.port

import spinal.core._

/** The vault's register and its refusal. */
class VaultRegister(request: Request, vault: Vault) extends PortPart {
  override val guarded: Seq[String] = Seq("vault")
  override val refusals: Seq[(String, Bool)] =
    Seq("locked" -> (request.acting && request.atRest && vault.io.frozen)) ++
      Option(vault.io.refusesLock).map("bad-access" -> _)
  override val deselects: Option[Bool] = Some(vault.io.locking || vault.io.wipe.busy)
  override val readable: Seq[(String, Bits)] =
    Seq("vault" -> laidOut("vault", "present" -> True, "lock" -> vault.io.locked))
}
