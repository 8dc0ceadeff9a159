use std::process::ExitCode;

fn main() -> ExitCode {
    proxlab::main(&proxlab::Registry::default())
}
