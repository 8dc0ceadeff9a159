//! Downloads, from a server on loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
};

use crate::workspace::{Workspace, input};

const SPEC: &str =
    "dataset = [{ name = 'birds' }]\nmodel = [{ type = 'mnpc' }]\nvalidation.folds = 3";

/// A workspace whose descriptor points at a server that answers as `reply` does, given a file's
/// content, and the paths that the server is asked for.
fn served(reply: fn(Vec<u8>) -> Vec<u8>) -> (Workspace, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let workspace = Workspace::new(SPEC);
    let descriptor = format!(
        "kind = 'dissimilarity'\npath = 'clean.csv'\nlabels = 'labels.txt'
        [download]
        url = 'http://{}/data'
        sha256.'clean.csv' = '0216c86d04ff861dfcd92dd521e6c5052d83fccf2763150d24da1a7d30532f5e'
        sha256.'labels.txt' = '5c75b6f598f675586b71c8a6845b1a665dcdf864515d3178f3fd0d27b2f2ce59'",
        listener.local_addr().unwrap()
    );
    workspace.write("datasets/birds.toml", descriptor);
    let (asked, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            asked.send(path.to_owned()).unwrap();
            stream.write_all(&reply(input(path.strip_prefix("/data/").unwrap()))).unwrap();
        }
    });
    (workspace, requests)
}

fn response(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn whole(file: Vec<u8>) -> Vec<u8> {
    response("200 OK", file.len(), &file)
}

#[test]
fn only_fetching_uses_the_network_and_only_once() {
    let (workspace, requests) = served(whole);
    assert!(workspace.run(&[]).ok().stderr.contains("add `--fetch` to the run to download birds"));
    assert_eq!(requests.try_iter().count(), 0);

    assert_eq!(workspace.fits(&["--fetch"]), (3, 0));
    assert_eq!(Vec::from_iter(requests.try_iter()), ["/data/clean.csv", "/data/labels.txt"]);
    workspace.runner(&["data", "fetch", "birds"]).ok();
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn a_fetched_file_that_the_user_changed_is_kept_and_pointed_out() {
    let (workspace, _requests) = served(whole);
    workspace.runner(&["data", "fetch", "birds"]).ok();
    workspace.edit("datasets/birds/clean.csv", "2.823", "2.824");
    assert!(workspace.run(&["--fetch"]).ok().stderr.contains("is not the published file"));
    assert!(workspace.read("datasets/birds/clean.csv").contains("2.824"));
}

#[test]
fn a_bad_download_leaves_nothing_behind() {
    let wrong: fn(Vec<u8>) -> Vec<u8> = |_| whole(b"<html>Please log in</html>".to_vec());
    for (reply, cause) in [
        (wrong, "expected checksum"),
        (|file| response("200 OK", file.len(), &file[..10]), "cannot download"),
        (|_| response("404 Not Found", 0, &[]), "404"),
    ] {
        let (workspace, _requests) = served(reply);
        workspace.runner(&["data", "fetch", "birds"]).refused(&["clean.csv", cause]);
        assert!(!workspace.path("datasets/birds").exists());
    }
}

#[test]
fn a_download_cannot_be_named_out_of_its_folder() {
    let (workspace, requests) = served(whole);
    workspace.edit("datasets/birds.toml", "path = 'clean.csv'", "path = '../clean.csv'");
    workspace.run(&["--fetch"]).refused(&["birds.toml:2:8", "can't have a folder"]);
    assert_eq!(requests.try_iter().count(), 0);
}
