//! What the process does on a signal.

/// Whether the process ignores `signal`, as it does with SIGHUP under `nohup`.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`. Without a new action, the call only writes the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
