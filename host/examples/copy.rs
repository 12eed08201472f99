//! Copies part of one buffer into another on the device, between addresses of any alignment.

use warpline::Device;

fn main() -> warpline::Result<()> {
    let device = Device::best()?;
    let source = device.upload(b"flatten once, move once")?;
    let mut destination = device.upload(b"we .... data")?;

    device.copy_into(source.slice(14..18)?, destination.slice_mut(3..7)?)?;

    println!("{device}: {}", String::from_utf8_lossy(&destination.download()?));
    Ok(())
}
