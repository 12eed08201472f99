use std::env;
use std::path::PathBuf;

use cuda_builder::CudaBuilder;

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    CudaBuilder::new("../device").copy_to(out.join("device.ptx")).build().unwrap();
}
