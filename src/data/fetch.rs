//! Downloads a descriptor's files. Nothing else in the program uses the network.

use std::{fs, io::Write, path::Path, time::Duration};

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Description, Download, FileName};
use crate::problem::{Problem, Result};

/// The largest file that is downloaded.
const MAX_BYTES: u64 = 4 << 30;

impl Download {
    pub(super) fn accepts(&self, file: &FileName, bytes: &[u8]) -> bool {
        let sum: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        self.sha256.get(&file.name) == Some(&sum)
    }
}

impl Description {
    /// Downloads the missing files, if there is an address for them, and calls `announce` before
    /// each. A file gets its name only once its checksum has matched.
    pub fn fetch(&self, mut announce: impl FnMut(&Path)) -> Result<()> {
        let Some(download) = &self.download else { return Ok(()) };
        let agent = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(60)))
            .timeout_recv_body(Some(Duration::from_secs(3600)))
            .build()
            .new_agent();
        let folder = self.home.own_folder();
        for file in self.missing_files() {
            let url = format!("{}/{}", download.url.trim_end_matches('/'), file.name);
            let path = folder.join(&file.name);
            announce(&path);
            let by_hand = format!("try again, or put the file at {} yourself", path.display());
            let response = agent.get(&url).call();
            let bytes = response
                .and_then(|mut reply| reply.body_mut().with_config().limit(MAX_BYTES).read_to_vec())
                .map_err(|error| {
                    Problem::new(format!("cannot download {url}: {error}"), &by_hand)
                })?;
            if !download.accepts(file, &bytes) {
                let cause = format!("{url} does not have the expected checksum, and was not kept");
                return Err(Problem::new(cause, by_hand));
            }
            let save = || {
                fs::create_dir_all(&folder)?;
                let mut part =
                    tempfile::Builder::new().make_in(&folder, |p| fs::File::create_new(p))?;
                part.write_all(&bytes)?;
                part.persist(&path).map(drop).map_err(|error| error.error)
            };
            save().map_err(|error| Problem::io("write", &path, error))?;
        }
        Ok(())
    }
}
