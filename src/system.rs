//! All that differs between operating systems.

use std::process::Command;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes that this process may use: the limit of its own control group, as a container or a
/// cluster's job has one, or else the machine's memory.
pub fn memory() -> Option<u64> {
    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let nothing = ProcessRefreshKind::nothing();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, nothing);
    let limits = system.process(id).and_then(sysinfo::Process::cgroup_limits);
    Some(limits.map_or(system.total_memory(), |limits| limits.total_memory))
}

/// Zeros in huge pages, where the system has them: the first touch of small ones costs more than
/// most measures do.
pub fn zeros(count: usize) -> Vec<f32> {
    #[allow(unused_mut)]
    let mut values = vec![0.0; count];
    #[cfg(target_os = "linux")]
    prefer_huge_pages(&mut values);
    values
}

#[cfg(target_os = "linux")]
fn prefer_huge_pages(values: &mut [f32]) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let inside = values.get_mut(values.as_ptr().align_offset(HUGE_PAGE)..).unwrap_or_default();
    let bytes = size_of_val(inside) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: The range lies within `values`, and this advice changes no content.
        let _ = unsafe { madvise(inside.as_mut_ptr().cast(), bytes, Advice::LinuxHugepage) };
    }
}

/// The program will lead a group that its children join, where the system has groups.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

/// Ends whatever is left of the group that this process leads, or led.
#[cfg(unix)]
pub fn end_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(leader as i32) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

#[cfg(not(unix))]
pub fn end_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}

/// Calls `stop` on Ctrl-C, and on a scheduler's signal to end. A hang-up is left to `nohup`.
#[cfg(unix)]
pub fn on_interruption(stop: fn()) {
    use signal_hook::{
        consts::{SIGINT, SIGTERM},
        iterator::Signals,
    };
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) {
        std::thread::spawn(move || signals.forever().for_each(|_| stop()));
    }
}

/// Does nothing, since the console ends all its processes at once.
#[cfg(not(unix))]
pub fn on_interruption(_: fn()) {}

/// Identifies the code that computes values; see `build.rs`.
pub const FINGERPRINT: &str = env!("PROXLAB_FINGERPRINT");
