//! Cubes 12 modulo 101 on the model or, given a serial port, on a booted board.

use limber_asm::{Call, Error, Image, Model, Monitor};

fn main() -> Result<(), Error> {
    let image = Image::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/cube.img")))?;
    let call = Call::new().input("a", 12u8).input("n", 101u8);
    let outputs = match std::env::args().nth(1) {
        None => Model::new(&image)?.run(&call)?,
        Some(port) => {
            let mut monitor = Monitor::open(port, 115_200)?;
            monitor.load(&image)?;
            monitor.run(&call)?
        }
    };
    println!("{} after {} cycles", outputs.get("cube").expect("an output"), outputs.cycles());
    Ok(())
}
