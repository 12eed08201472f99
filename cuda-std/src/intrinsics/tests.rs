//! Known answers for the functions that do more than call a method of `Float`.

use super::*;

/// Asserts that each call gives its answer.
macro_rules! answers {
    ($($call:expr => $answer:expr),* $(,)?) => {$(
        // SAFETY: each pointer among the arguments is to a local variable.
        assert_eq!(unsafe { $call }, $answer, "{}", stringify!($call));
    )*};
}

#[test]
fn integers() {
    answers! {
        abs(i32::MIN) => i32::MIN, umin(-1, 2) => 2, ullmax(-1, 2) => -1, ffs(0) => 0, ffsll(1 << 40) => 41,
        byte_perm(0x3322_1100, 0x7766_5544, 0x0f52) => 0x0077_5522,
        hadd(i32::MAX, i32::MAX) => i32::MAX, hadd(-1, 0) => -1, rhadd(-1, 0) => 0,
        uhadd(-1, 0) => i32::MAX, urhadd(-1, 0) => i32::MIN, sad(-1, 2, 10) => 13, usad(-1, 2, 10) => 7,
        mul24(0x01ff_ffff, 3) => -3, umul24(0x01ff_ffff, 3) => 0x02ff_fffd,
        mulhi(-1, 5) => -1, umulhi(-1, 5) => 4, mul64hi(-1, 5) => -1, umul64hi(-1, 5) => 4,
    }
}

#[test]
fn conversions_round_as_named() {
    answers! {
        float2int_rn(2.5) => 2, float2int_rd(-2.5) => -3, float2int_ru(2.5) => 3, float2int_rz(-2.5) => -2,
        float2uint_rn(5e9) => -1, double2ull_rd(-1.0) => 0,
        int2float_rd(16_777_219) => 16_777_218.0, int2float_ru(16_777_217) => 16_777_218.0,
        int2float_rz(-16_777_219) => -16_777_218.0, int2float_rd(i32::MIN) => -2_147_483_648.0,
        int2float_rz(i32::MAX) => 2_147_483_648_f32.next_down(), uint2float_ru(-1) => 4_294_967_296.0,
        ull2double_rd(-1) => (u64::MAX as f64).next_down(), uint2double_rn(-1) => 4_294_967_295.0,
        double2float_rz(1e300) => f32::MAX, double2float_ru(1e-300) => f32::from_bits(1),
        double2float_rd(0.1) => 0.1_f32.next_down(), double2float_ru(0.1) => 0.1,
        float2half_rn(-2.0) => 0xc000_u16 as i16, half2float(0x3c00) => 1.0,
        hiloint2double(double2hiint(-0.1), double2loint(-0.1)) => -0.1,
        fsub_rd(1.0, 1e-30) => 1_f32.next_down(), drcp_ru(3.0) => (1.0_f64 / 3.0).next_up(),
    }
}

#[test]
fn second_results_go_through_pointers() {
    let (mut first, mut second, mut integer) = (0.0, 0.0, 0);
    answers! {
        (frexpf(24.0, &mut integer), integer) => (0.75, 5),
        (remquo(11.0, 4.0, &mut integer), integer) => (-1.0, 3),
        (modff(-2.25, &mut first), first) => (-0.25, -2.0),
        { sincospif(0.5, &mut first, &mut second); (first, second) } => (1.0, 0.0),
        { sincosf(0.0, &mut first, &mut second); (first, second) } => (0.0, 1.0),
        { fast_sincosf(0.0, &mut first, &mut second); (first, second) } => (0.0, 1.0),
        logbf(-0.3) => -2.0, logb(0.0) => f64::NEG_INFINITY, ilogb(0.0) => i32::MIN, ldexpf(3.0, 4) => 48.0,
        saturatef(f32::NAN) => 0.0, saturatef(1.5) => 1.0, exp10(3.0) => 1000.0,
    }
}

/// The answers are mpmath's, rounded to `f32`.
#[test]
fn special_functions() {
    answers! {
        j0f(2.5) => -0.048383776, j1f(2.5) => 0.4970941, jnf(3, 2.5) => 0.21660039,
        y0f(2.5) => 0.49807036, y1f(2.5) => 0.14591813, ynf(3, 2.5) => -0.7560555,
        tgammaf(-2.5) => -0.94530872, lgammaf(2.5) => 0.28468287, erfinvf(0.75) => 0.8134198,
        erfcinvf(0.75) => 0.22531206, erfcxf(2.5) => 0.21080637, normcdff(-2.5) => 0.0062096653,
        normcdfinvf(0.75) => 0.67448975, rcbrtf(2.5) => 0.7368063, sinpif(0.125) => 0.38268343,
        cospif(0.125) => 0.9238795,
    }
}

/// Rounding twice could go wrong near the midpoint of two floats, so this checks two whole binades in integers.
/// All other arguments differ from one of these by a power of 4.
#[test]
fn the_reciprocal_root_is_correctly_rounded() {
    for bits in 1_f32.to_bits() + 1..4_f32.to_bits() {
        let x = f32::from_bits(bits);
        // SAFETY: the function takes no pointer.
        let root = unsafe { frsqrt_rn(x) };
        let (x, root) = (u128::from((x * 8_388_608.0) as u32), u128::from((root * 33_554_432.0) as u32));
        assert!((root - 1).pow(2) * x < 1 << 73 && (root + 1).pow(2) * x > 1 << 73, "{bits:x}");
    }
}
