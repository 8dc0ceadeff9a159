//! Downloads, from a server on loopback.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread,
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, crypto::aws_lc_rs};

use crate::workspace::{Workspace, finish, input};

const SPEC: &str =
    "dataset = [{ name = 'birds' }]\nmodel = [{ type = 'mnpc' }]\nvalidation.folds = 3";

/// A workspace whose descriptor points at a server that answers as `reply` does, given a file's
/// content, and the paths that the server is asked for.
fn served(reply: fn(Vec<u8>) -> Vec<u8>) -> (Workspace, Receiver<String>) {
    served_over(reply, "http", |stream| stream)
}

fn served_over<S: Read + Write>(
    reply: fn(Vec<u8>) -> Vec<u8>,
    scheme: &str,
    wrap: impl Fn(TcpStream) -> S + Send + 'static,
) -> (Workspace, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let workspace = Workspace::new(SPEC);
    let descriptor = format!(
        "kind = 'dissimilarity'\npath = 'clean.csv'\nlabels = 'labels.txt'
        [download]
        url = '{scheme}://{}/data'
        sha256.'clean.csv' = '0216c86d04ff861dfcd92dd521e6c5052d83fccf2763150d24da1a7d30532f5e'
        sha256.'labels.txt' = '5c75b6f598f675586b71c8a6845b1a665dcdf864515d3178f3fd0d27b2f2ce59'",
        listener.local_addr().unwrap()
    );
    workspace.write("datasets/birds.toml", descriptor);
    let (asked, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(wrap) {
            let lines = BufReader::new(&mut stream).lines().map_while(io::Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(path) = request.first().and_then(|line| line.split(' ').nth(1)) else {
                continue;
            };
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

#[test]
#[cfg(target_os = "linux")]
fn a_download_trusts_the_machines_root_certificates_and_no_others() {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
    let [company, stranger] = ["company", "stranger"].map(|name| {
        let mut root = CertificateParams::default();
        root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        root.distinguished_name.push(DnType::CommonName, name);
        CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap()
    });
    let key = KeyPair::generate().unwrap();
    let server = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &company);
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        Arc::new(config.with_single_cert(vec![server.unwrap().into()], key.into()).unwrap());
    let (workspace, _requests) = served_over(whole, "https", move |stream| {
        StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream)
    });
    let fetch = |root: String| {
        workspace.write("roots.pem", root);
        let mut command = workspace.command(&["data", "fetch", "birds"]);
        finish(command.env("SSL_CERT_FILE", "roots.pem").env_remove("SSL_CERT_DIR"))
    };
    fetch(stranger.pem()).refused(&["cannot download", "certificate"]);
    fetch(company.pem()).ok();
    assert_eq!(workspace.bytes("datasets/birds/clean.csv"), input("clean.csv"));
}
