//! Cleaning up before a signal ends the process.

/// Has `clean_up` run when a signal asks the process to end.
///
/// A signal that is ignored, as under `nohup` or in a background job, stays ignored.
#[cfg(target_os = "linux")]
pub fn before_termination(clean_up: fn()) -> std::io::Result<()> {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    let mut signals = signal_hook::iterator::Signals::new(
        fatal.into_iter().filter(|&signal| !warpline::internal::is_signal_ignored(signal)),
    )?;
    let watch = move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            // Only a process that dies of Ctrl-C stops the shell's loop around it.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(128 + signal);
        }
    };
    std::thread::Builder::new()
        .spawn(watch)
        .map(drop)
        .map_err(|_| std::io::Error::other("out of memory or threads: cannot start a thread"))
}

/// Has `clean_up` run on Ctrl-C.
#[cfg(not(target_os = "linux"))]
pub fn before_termination(clean_up: fn()) -> std::io::Result<()> {
    // This fails where the signal is ignored, and then it should stay ignored.
    let _ = ctrlc::try_set_handler(move || {
        clean_up();
        std::process::exit(130);
    });
    Ok(())
}

/// Makes a write past `ulimit -f` an error like a full disk, instead of the end of the process.
pub fn survive_file_size_limit() {
    #[cfg(target_os = "linux")]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}
