fn main() {
    // nvcc fuses multiplications and additions by default.
    warpline_builder::Builder::own().fma_contraction(true).embed();
}
