//! Which waiting threads may go on, and why the others never will.

use warpline_device::internal::Party;

use super::machine::Meeting;

#[derive(Clone, Copy)]
pub(super) enum ThreadState {
    Ready,
    AtBarrier(Meeting),
    AtExchange(Meeting),
    Returned,
}

impl ThreadState {
    /// Whether the two threads wait for the same barrier or exchange.
    pub fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::AtExchange(a), Self::AtExchange(b)) if matches!(a.party, Party::Running(_)) => {
                a.party == b.party
            }
            // Comparing the addresses is a short cut for the usual case of one and the same site.
            (Self::AtBarrier(a), Self::AtBarrier(b)) | (Self::AtExchange(a), Self::AtExchange(b)) => {
                a.party == b.party && (std::ptr::eq(a.site, b.site) || a.site == b.site)
            }
            _ => false,
        }
    }

    /// Whether a thread in this state cannot go on because of the thread `rank`, of its warp or block.
    pub fn is_held_up_by(self, rank: usize, other: Self) -> bool {
        let (Self::AtBarrier(meeting) | Self::AtExchange(meeting)) = self else { return false };
        let is_needed = match meeting.party {
            Party::All => true,
            Party::Running(mask) => mask >> (rank % 32) & 1 == 1 && !matches!(other, Self::Returned),
            Party::Converged => false,
        };
        is_needed && !self.meets(other)
    }
}

impl std::fmt::Display for ThreadState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Ready => write!(f, "is running"),
            Self::AtBarrier(Meeting { site, .. }) => write!(f, "waits at the barrier at {site}"),
            Self::AtExchange(Meeting { party: Party::Running(mask), site }) => {
                write!(f, "waits for the lanes {mask:#010x} at {site}")
            }
            Self::AtExchange(Meeting { site, .. }) => write!(f, "waits for its warp at {site}"),
            Self::Returned => write!(f, "has returned"),
        }
    }
}
