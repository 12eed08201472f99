//! Other libraries' data, memory and streams. All but raw pointers need this crate's features.

#[cfg(feature = "interop")]
mod arrow;
#[cfg(feature = "interop")]
mod cudarc;
#[cfg(feature = "cust")]
mod cust;
#[cfg(feature = "interop")]
mod ndarray;

use warpline::{Device, View, ViewMut};

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    let groups = [
        tests![every_device: raw_pointers; gpu: raw_streams],
        #[cfg(feature = "interop")]
        arrow::tests(),
        #[cfg(feature = "interop")]
        cudarc::tests(),
        #[cfg(feature = "cust")]
        cust::tests(),
        #[cfg(feature = "interop")]
        ndarray::tests(),
    ];
    groups.into_iter().flatten().collect()
}

fn raw_pointers(device: &Device) -> Outcome {
    let mut text = device.upload(b"abc...")?;
    let address = text.view_mut().view().address();
    // SAFETY: the two halves of a buffer that is not used otherwise until the download.
    unsafe {
        device.copy_into(
            View::<u8>::from_raw_parts(device, address, 3),
            ViewMut::from_raw_parts(device, address + 3, 3),
        )?
    };
    assert_eq!(text.download()?, b"abcabc");
    Ok(())
}

fn raw_streams(device: &Device) -> Outcome {
    // SAFETY: `device` outlives the borrower.
    let borrower = unsafe { Device::from_raw_stream(device.raw_stream().ok_or("a GPU has a stream")?)? };
    assert_eq!((borrower.raw_stream(), borrower.to_string()), (device.raw_stream(), device.to_string()));
    assert_eq!(borrower.xor_sum(&borrower.upload(b"abcde")?)?, 111);
    drop(borrower);
    assert_eq!(device.xor_sum(&device.upload(b"abcd")?)?, 10);
    Ok(())
}
