use half::f16;

/// Stands for warpline's maths, as the crate is called `warpline_device`.
mod math {
    #[inline(never)]
    pub fn exact(a: f32, b: f32) -> f32 {
        super::formula(a, b)
    }
}

#[inline]
fn formula(a: f32, b: f32) -> f32 {
    core::f32::math::sqrt(a * b + a) / b
}

#[unsafe(no_mangle)]
fn warpline_libm_sqrtf(x: f32) -> f32 {
    core::f32::math::sqrt(x)
}

#[unsafe(no_mangle)]
fn warpline_libm_floorf(x: f32) -> f32 {
    core::f32::math::floor(x)
}

/// Hides a constant from rustc, but not from the builder's optimiser.
fn late<T>(value: T) -> T {
    value
}

kernels! {
    fn user(a: f32, b: f32, out: *mut f32) {
        *out = formula(a, b);
    }
    fn library(a: f32, b: f32, out: *mut f32) {
        *out = math::exact(a, b);
    }
    fn double(a: f64, b: f64, out: *mut f64) {
        *out = core::f64::math::sqrt(a * b + a) / b;
    }
    fn root(x: *mut f32) {
        *x = libm::sqrtf(*x);
    }
    fn halves(a: f16, x: f16, y: *mut f16) {
        *y = a * x + *y;
    }
    fn rounding(out: *mut f16) {
        // Just above the middle between 1 and the next f16, by less than `half` sees.
        out.write_volatile(f16::from_f64(late(f64::from_bits(0x3ff0_0200_0000_0001))));
        out.write_volatile(f16::from_f64(late(f64::from_bits(0x3ff0_0201_0000_0000))));
    }
    fn remainder(x: *mut f32, y: *mut f64) {
        *x %= *x.add(1);
        *y %= *y.add(1);
    }
    fn known_remainder(out: *mut f32) {
        *out = late(1e10) % late(3.0);
    }
    fn wide(n: *mut i128, m: *mut u128, x: *mut f32, y: *mut f64, power: i32) {
        *n = (*n / *n.add(1)).saturating_mul(*x as i128) % *y as i128;
        *m = (*m / *m.add(1)).saturating_mul(*x as u128) % *y as u128;
        *x = core::f32::math::powi(*n as f32, power).min(*m as f32);
        *y = core::f64::math::powi(*n as f64, power).max(*m as f64);
    }
    fn compare(a: *const u8, b: *const u8, len: usize, out: *mut bool) {
        *out = core::slice::from_raw_parts(a, len) < core::slice::from_raw_parts(b, len);
    }
}
