//! What the process does on a signal.

/// Whether the process ignores `signal`, as it does with SIGHUP under `nohup`.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`. Without a new action, the call only writes the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Has `handle` called if the process aborts just after the system has refused memory, as the C library does
/// when it has no room for a new thread's data. Any other abort takes its course.
pub fn on_abort_for_memory(handle: fn()) {
    static HANDLE: std::sync::OnceLock<fn()> = std::sync::OnceLock::new();

    extern "C" fn on_abort(signal: libc::c_int) {
        if let (Some(libc::ENOMEM), Some(handle)) =
            (std::io::Error::last_os_error().raw_os_error(), HANDLE.get())
        {
            handle();
        }
        // SAFETY: both calls are allowed in a signal handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    if HANDLE.set(handle).is_ok() && !is_ignored(libc::SIGABRT) {
        // SAFETY: `on_abort` has the type of a handler.
        unsafe { libc::signal(libc::SIGABRT, on_abort as extern "C" fn(_) as libc::sighandler_t) };
    }
}
