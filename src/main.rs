use std::process::ExitCode;

fn main() -> ExitCode {
    proxlab::cli::main(&proxlab::learn::Registry::default())
}
