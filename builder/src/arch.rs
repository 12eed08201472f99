//! The GPU architectures that PTX can be written for.

use std::fmt;
use std::str::FromStr;

macro_rules! architectures {
    ($($(#[$attribute:meta])* $variant:ident $name:literal)*) => {
        /// A compute capability, for [`CudaBuilder::arch`](crate::CudaBuilder::arch()).
        ///
        /// PTX for a capability without a suffix runs on that GPU and on every later one. With `f` it runs on
        /// the later GPUs of the same major version, and with `a` on that GPU alone.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum NvvmArch {
            $(#[doc = concat!("`compute_", $name, "`")] $(#[$attribute])* $variant,)*
        }

        impl NvvmArch {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that `#[cfg(target_feature = "..")]` tests for, such as `compute_90a`.
            pub fn target_feature(&self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("compute_", $name),)*
                }
            }
        }
    };
}

architectures! {
    Compute35 "35" Compute37 "37"
    Compute50 "50" Compute52 "52" Compute53 "53"
    Compute60 "60" Compute61 "61" Compute62 "62"
    Compute70 "70" Compute72 "72" Compute73 "73" #[default] Compute75 "75"
    Compute80 "80" Compute86 "86" Compute87 "87" Compute88 "88" Compute89 "89"
    Compute90 "90" Compute90a "90a"
    Compute100 "100" Compute100f "100f" Compute100a "100a"
    Compute101 "101" Compute101f "101f" Compute101a "101a"
    Compute103 "103" Compute103f "103f" Compute103a "103a"
    Compute110 "110" Compute110f "110f" Compute110a "110a"
    Compute120 "120" Compute120f "120f" Compute120a "120a"
    Compute121 "121" Compute121f "121f" Compute121a "121a"
}

impl NvvmArch {
    /// The capability without its point or suffix: 86 for 8.6.
    pub fn capability_value(&self) -> u32 {
        let digits = self.target_feature().chars().filter_map(|letter| letter.to_digit(10));
        digits.fold(0, |value, digit| value * 10 + digit)
    }

    /// The 8 of 8.6.
    pub fn major_version(&self) -> u32 {
        self.capability_value() / 10
    }

    /// The 6 of 8.6.
    pub fn minor_version(&self) -> u32 {
        self.capability_value() % 10
    }

    /// Whether the name has no suffix.
    pub fn is_base_variant(&self) -> bool {
        !self.is_family_variant() && !self.is_architecture_variant()
    }

    /// Whether the name ends in `f`.
    pub fn is_family_variant(&self) -> bool {
        self.target_feature().ends_with('f')
    }

    /// Whether the name ends in `a`.
    pub fn is_architecture_variant(&self) -> bool {
        self.target_feature().ends_with('a')
    }

    /// The architectures whose `target_feature` is set in a build for this one, oldest first.
    ///
    /// These are itself and the ones without a suffix, from 5.0 up to its own. An architecture with either
    /// suffix also has the `f` ones of its major version, up to its own.
    pub fn all_target_features(&self) -> Vec<Self> {
        let is_included = |other: &Self| {
            let is_kin = !self.is_base_variant() && other.major_version() == self.major_version();
            (50..=self.capability_value()).contains(&other.capability_value())
                && (other.is_base_variant() || other.is_family_variant() && is_kin)
        };
        Self::ALL.iter().copied().filter(|other| other == self || is_included(other)).collect()
    }

    /// Whether warpline's instructions exist on this architecture.
    pub(crate) fn is_supported(self) -> bool {
        self.capability_value() >= Self::default().capability_value()
    }

    /// LLVM's name, such as `sm_90`.
    pub(crate) fn gpu_name(self) -> String {
        self.target_feature().replace("compute", "sm")
    }

    /// The supported architecture that LLVM calls `name`, or a message that lists them.
    pub(crate) fn from_gpu_name(name: &str) -> Result<Self, String> {
        let supported = || Self::ALL.iter().copied().filter(|arch| arch.is_supported());
        supported().find(|arch| arch.gpu_name() == name).ok_or_else(|| {
            let names: Vec<_> = supported().map(Self::gpu_name).collect();
            format!("`{name}` is not a supported architecture; give `arch` one of {}", names.join(", "))
        })
    }
}

impl fmt::Display for NvvmArch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.target_feature())
    }
}

impl FromStr for NvvmArch {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().copied().find(|arch| arch.target_feature() == name);
        found.ok_or("not the name of a compute capability, such as `compute_75` or `compute_90a`")
    }
}

#[cfg(test)]
mod tests {
    use super::NvvmArch::{self, *};

    #[test]
    fn a_suffix_decides_which_features_are_set() {
        let suffixed = |arch: NvvmArch| {
            arch.all_target_features().into_iter().filter(|arch| !arch.is_base_variant()).collect::<Vec<_>>()
        };
        assert_eq!(Compute60.all_target_features(), [Compute50, Compute52, Compute53, Compute60]);
        assert_eq!(suffixed(Compute121), []);
        assert_eq!(suffixed(Compute90a), [Compute90a]);
        assert_eq!(suffixed(Compute101f), [Compute100f, Compute101f]);
        assert_eq!(suffixed(Compute121a), [Compute120f, Compute121f, Compute121a]);
        assert!(Compute100a.all_target_features().contains(&Compute100));
    }

    #[test]
    fn names_are_read_and_checked() {
        assert_eq!("compute_103f".parse(), Ok(Compute103f));
        assert_eq!((Compute103f.major_version(), Compute103f.minor_version()), (10, 3));
        assert_eq!(NvvmArch::from_gpu_name("sm_90a"), Ok(Compute90a));
        for name in ["sm_70", "sm_91", "compute_90", "90", ""] {
            assert!(NvvmArch::from_gpu_name(name).unwrap_err().contains("one of sm_75, sm_80"));
        }
    }
}
