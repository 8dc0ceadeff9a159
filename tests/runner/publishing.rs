//! A report in the programs that it is made for: pdfLaTeX and a browser.

use std::{net::TcpListener, process::Command};

use itertools::Itertools;
use serde_json::Value;

use crate::{
    gallery::{self, FIGURES},
    workspace::{Finished, SONGS, Workspace, finish},
};

/// The log of a document with this `body`.
fn pdflatex(workspace: &Workspace, packages: &str, body: &str) -> String {
    let document = format!(
        "\\documentclass{{article}}\\usepackage{{{packages}}}\\begin{{document}}\n{body}\n\\end{{document}}"
    );
    workspace.write("paper.tex", document);
    let mut command = Command::new("pdflatex");
    command
        .args(["-halt-on-error", "-interaction=nonstopmode", "paper.tex"])
        .current_dir(workspace.path(""));
    // The second pass reads what the first has noted of captions and labels.
    let output = [(); 2].map(|()| command.output().expect("pdflatex is installed"));
    let log = String::from_utf8_lossy(&workspace.bytes("paper.log")).into_owned();
    assert!(output.iter().all(|pass| pass.status.success()), "{log}");
    log
}

#[test]
#[ignore = "needs pdflatex: install texlive-latex-recommended"]
fn pdflatex_sets_all_tables_and_figures_without_a_warning() {
    let workspace = gallery::run();
    let tables = ["table", "tables/prototypes"]
        .map(|name| format!("\\input{{results/spec/{name}}}\\clearpage"));
    let figures = FIGURES.map(|name| {
        format!("\\begin{{figure}}[p]\\includegraphics[width=\\linewidth,height=.7\\textheight,keepaspectratio]{{results/spec/figures/{name}}}\\input{{results/spec/figures/{name}}}\\end{{figure}}\\clearpage")
    });
    let log = pdflatex(&workspace, "booktabs,graphicx", &tables.iter().chain(&figures).join("\n"));
    for complaint in ["Warning", "warning (", "Overfull \\hbox", "Missing character"] {
        assert!(!log.contains(complaint), "{complaint}: {log}");
    }
}

#[test]
#[ignore = "needs pdflatex: install texlive-latex-recommended"]
fn pdflatex_takes_any_character_and_needs_only_booktabs() {
    let symbols = (' '..'\u{530}')
        .chain('\u{2000}'..'\u{2200}')
        .chain(['日', '🐦'])
        .filter(|c| !c.is_control());
    let words = symbols.chunks(10).into_iter().map(String::from_iter).collect_vec();
    let caption = toml::Value::from(words.join(" "));
    let workspace = Workspace::new(&format!("{SONGS}[[table]]\ncaption = {caption}"));
    workspace.edit("spec.toml", "\"songs\"", r"'[\]{$}#^~'");
    workspace.run(&[]).ok();
    let log = pdflatex(&workspace, "booktabs", "\\listoftables\\input{results/spec/table}");
    assert!(!log.contains("Missing character"), "{log}");
}

/// Chromium's view of a file, and the addresses that the file has asked for. No name resolves, so
/// nothing can leave the machine.
fn browse(workspace: &Workspace, file: &str) -> (Finished, Vec<String>) {
    let mut command = Command::new("chromium");
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
    ]);
    command.args([
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--enable-logging=stderr",
    ]);
    // Chromium refuses to sandbox root.
    command.args(
        (finish(Command::new("id").arg("-u")).stdout.trim() == "0").then_some("--no-sandbox"),
    );
    let [profile, log, page] =
        ["profile", "net.json", file].map(|name| workspace.path(name).display().to_string());
    command.args([format!("--user-data-dir={profile}"), format!("--log-net-log={log}")]);
    let finished = finish(command.args(["--dump-dom", &format!("file://{page}")])).ok();

    // The log has an event a line. The browser's own requests have no origin.
    let log = workspace.read("net.json");
    let events = log
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line.trim_end_matches([',', ']'])).ok());
    let of_page = events.filter(|event| {
        event["params"]["initiator"].as_str().is_some_and(|origin| origin != "not an origin")
    });
    (finished, of_page.filter_map(|event| Some(event["params"]["url"].as_str()?.into())).collect())
}

#[test]
#[ignore = "needs a browser: install chromium"]
fn chromium_loads_the_page_without_a_request() {
    let workspace = gallery::run();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    workspace.write("control.html", format!("<img src='http://{closed}/picture'>"));
    assert!(!browse(&workspace, "control.html").1.is_empty(), "a request would be seen");

    // The page is mailed alone.
    workspace.write("mailed.html", workspace.read("results/spec/report.html"));
    let (page, requests) = browse(&workspace, "mailed.html");
    assert_eq!(requests, [""; 0]);
    assert!(!page.stderr.contains("CONSOLE"), "{}", page.stderr);
    assert_eq!(page.stdout.matches("<img src=\"data:image/svg+xml").count(), FIGURES.len());
    assert!(page.stdout.contains("<td>&lt;b&gt;x&lt;/b&gt;</td>"));

    let (figure, requests) = browse(&workspace, "results/spec/figures/accuracy.svg");
    assert!(requests.is_empty() && !figure.stdout.contains("parsererror"));
    assert!(!figure.stderr.contains("CONSOLE"), "the font is refused: {}", figure.stderr);
}
