//! A running program that answers a line of JSON with another, and that never outlives its handle.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use itertools::Itertools;
use serde_json::Value as Json;
use tempfile::TempDir;

use super::Invocation;
use crate::{
    dag::Cancel,
    system::{end_group, in_own_group},
};

/// How often a silent program is checked on.
const TICK: Duration = Duration::from_millis(100);
/// How long to wait for a program to end once its input is closed, and for the rest of its stderr.
const GRACE: Duration = Duration::from_secs(1);
const MAX_LINE: u64 = 1 << 28;
/// Of standard error, a failure quotes this many lines and of each this many characters.
const QUOTED: (usize, usize) = (3, 200);

/// The folder of each process.
static RUNNING: Mutex<BTreeMap<u32, PathBuf>> = Mutex::new(BTreeMap::new());

fn running() -> MutexGuard<'static, BTreeMap<u32, PathBuf>> {
    RUNNING.lock().expect("no panic under the lock")
}

/// Ends all running programs and lets no other start, for a process that is about to exit.
pub fn end_all() {
    let running = running();
    for (&leader, folder) in &*running {
        end_group(leader);
        let _ = fs::remove_dir_all(folder);
    }
    std::mem::forget(running);
}

pub struct Process {
    child: Child,
    answers: Receiver<Json>,
    stderr_tail: Arc<Mutex<Vec<String>>>,
    listener: JoinHandle<()>,
    folder: TempDir,
    requests: u64,
}

impl Process {
    pub fn start(
        Invocation { program, arguments, folder, .. }: &Invocation,
    ) -> Result<Self, String> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut running = running();
        let folder = TempDir::with_prefix("runner-")
            .map_err(|error| format!("cannot make a folder for the program: {error}"))?;
        let mut child = in_own_group(&mut command)
            .spawn()
            .map_err(|error| format!("cannot start the program: {error}"))?;
        running.insert(child.id(), folder.path().into());
        drop(running);

        let (stdout, stderr) =
            (child.stdout.take().expect("piped"), child.stderr.take().expect("piped"));
        let ((sender, answers), stderr_tail) = (mpsc::channel(), Arc::<Mutex<Vec<_>>>::default());
        thread::spawn(move || {
            // Libraries print to standard output too.
            for line in lines(stdout) {
                match serde_json::from_str::<Json>(&line) {
                    Ok(answer)
                        if answer.get("predictions").is_some() || answer["error"].is_string() =>
                    {
                        drop(sender.send(answer))
                    }
                    Err(error) if line.starts_with('{') && line.contains("\"predictions\"") => {
                        drop(sender.send(serde_json::json!({ "error": format!("something that is not JSON, which has no NaN ({error})") })));
                    }
                    _ => tracing::info!("the program prints: {line}"),
                }
            }
        });
        let kept = stderr_tail.clone();
        let listener = thread::spawn(move || {
            for line in lines(stderr).filter(|line| !line.is_empty()) {
                tracing::info!("the program logs: {line}");
                let mut kept = kept.lock().expect("no panic under the lock");
                kept.push(line.chars().take(QUOTED.1).collect());
                if kept.len() > QUOTED.0 {
                    kept.remove(0);
                }
            }
        });
        Ok(Self { child, answers, stderr_tail, listener, folder, requests: 0 })
    }

    /// The folder for the files that the program is to read.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn ask(
        &mut self,
        mut request: Json,
        &Invocation { timeout, reuse, .. }: &Invocation,
    ) -> Result<Json, String> {
        self.requests += 1;
        request["id"] = self.requests.into();
        let (start, mut stdin) =
            (Instant::now(), self.child.stdin.take().expect("open until the last request"));
        // A program that has gone says why below.
        let _ = stdin.write_all(format!("{request}\n").as_bytes());
        self.child.stdin = reuse.then_some(stdin);
        loop {
            let status = self.child.try_wait().ok().flatten();
            if status.is_some() {
                // Its children would keep the pipe open.
                end_group(self.child.id());
            }
            match (self.answers.recv_timeout(TICK), status) {
                (Ok(answer), _) if !reuse || answer["id"].as_f64() == request["id"].as_f64() => {
                    return Ok(answer);
                }
                // A second answer to an earlier request must not pass for this one's.
                (Ok(answer), _) if answer["id"].is_null() => {
                    let lack = "with `reuse`, each answer must repeat its request's `id`";
                    return Err(reported_error(&answer).unwrap_or(lack.into()));
                }
                (Err(RecvTimeoutError::Disconnected), Some(status)) => {
                    return Err(format!(
                        "the program ended without an answer ({status}){}",
                        self.stderr_tail()
                    ));
                }
                _ if Cancel::current().is_cancelled() => {
                    end_group(self.child.id());
                    return Err("cancelled".into());
                }
                _ if start.elapsed() > timeout => {
                    end_group(self.child.id());
                    return Err(format!(
                        "the program gave no answer within its `timeout` of {} s",
                        timeout.as_secs_f64()
                    ));
                }
                (Err(RecvTimeoutError::Disconnected), _) => thread::sleep(TICK / 10),
                _ => {}
            }
        }
    }

    fn stderr_tail(&self) -> String {
        wait_for(GRACE, || self.listener.is_finished());
        let lines = self.stderr_tail.lock().expect("no panic under the lock");
        if lines.is_empty() { String::new() } else { format!(": {}", lines.iter().join(" / ")) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.stdin = None;
        wait_for(GRACE, || !matches!(self.child.try_wait(), Ok(None)));
        end_group(self.child.id());
        running().remove(&self.child.id());
        let _ = self.child.wait();
    }
}

/// The failure that an answer reports.
pub fn reported_error(answer: &Json) -> Option<String> {
    answer["error"].as_str().map(|error| format!("the program says: {error}"))
}

fn wait_for(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(1));
    }
}

fn lines(stream: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let count = reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
        (count > 0).then(|| String::from_utf8_lossy(&line).trim().into())
    })
}
