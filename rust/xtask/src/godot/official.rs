//! Godot's official builds, checked against the SHA-512 sums published with each release.

use std::env::{self, consts};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use crate::{cache, files, process};

const RELEASES: &str = "https://github.com/godotengine/godot-builds/releases/download";
const EDITOR_RELEASE: &str = "4.6.3-stable";
const SUMS: &str = "SHA512-SUMS.txt";

/// An address to use in place of [`RELEASES`].
pub fn mirror() -> Option<String> {
    env::var("GODOT_MIRROR").ok().filter(|address| !address.is_empty())
}

pub fn fetch_editor() -> Result<PathBuf> {
    let stem = format!("Godot_v{EDITOR_RELEASE}");
    let (platform, program) = match (consts::OS, files::architecture()) {
        ("linux", arch) => (format!("linux.{arch}"), format!("{stem}_linux.{arch}")),
        ("windows", "x86_64") => ("win64.exe".into(), format!("{stem}_win64_console.exe")),
        ("macos", _) => ("macos.universal".into(), "Godot.app/Contents/MacOS/Godot".into()),
        (os, arch) => bail!("no official build is known for {os} on {arch}"),
    };
    let folder = cache::folder()?.join(&stem);
    let asset = format!("{stem}_{platform}.zip");
    fetch(&release_address(EDITOR_RELEASE), &asset, &folder, |zip| Ok(zip.extract(&folder)?))?;
    Ok(folder.join(program))
}

/// Fetches the export template `name` of a release such as `4.6.3-stable`.
pub fn fetch_template(release: &str, name: &str) -> Result<PathBuf> {
    let folder = cache::folder()?.join(format!("Godot_v{release}_template"));
    let template = folder.join(name);
    let asset = format!("Godot_v{release}_export_templates.tpz");
    fetch(&release_address(release), &asset, &folder, |zip| {
        io::copy(&mut zip.by_name(&format!("templates/{name}"))?, &mut File::create(&template)?)?;
        Ok(())
    })?;
    Ok(template)
}

fn release_address(release: &str) -> String {
    format!("{}/{release}", mirror().as_deref().unwrap_or(RELEASES).trim_end_matches('/'))
}

/// Downloads a zip and, if it is intact, lets `unpack` fill `folder` from it; once only.
fn fetch(
    release: &str,
    asset: &str,
    folder: &Path,
    unpack: impl FnOnce(&mut ZipArchive<File>) -> Result<()>,
) -> Result<()> {
    cache::fill_once(folder, "", || {
        eprintln!("Fetching {asset} into {}", folder.display());
        let downloads = tempfile::tempdir_in(folder)?;
        let sums = files::read_text(&download(release, SUMS, downloads.path())?)?;
        let expected = (sums.lines())
            .filter_map(|line| line.split_once(' '))
            .find_map(|(sum, name)| (name.trim() == asset).then_some(sum))
            .with_context(|| format!("{SUMS} has no checksum for {asset}"))?;

        let archive = download(release, asset, downloads.path())?;
        let mut hasher = Sha512::new();
        io::copy(&mut File::open(&archive)?, &mut hasher)?;
        let actual = format!("{:x}", hasher.finalize());
        ensure!(actual == expected, "{asset} does not match its checksum and was discarded");
        unpack(&mut ZipArchive::new(File::open(&archive)?)?)
    })
}

/// Through curl, which Windows, macOS and Linux all have, and which knows their certificates.
fn download(release: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let (address, path) = (format!("{release}/{name}"), folder.join(name));
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--progress-bar", "--retry", "2"]);
    if cfg!(test) {
        curl.args(["--silent", "--noproxy", "*"]);
    }
    curl.args(["--connect-timeout", "20", "--speed-time", "60"]);
    process::run(curl.arg("--output").arg(&path).args(["--url", &address]))
        .with_context(|| format!("cannot download {address}"))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor, Write};
    use std::net::TcpListener;
    use std::thread;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    const ASSET: &str = "engine.zip";

    fn archive(contents: &str) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("engine", SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
        zip.finish().unwrap().into_inner()
    }

    fn sums(archive: &[u8], name: &str) -> Vec<u8> {
        format!("00  mono_{name}\n{:x}  {name}\n", Sha512::digest(archive)).into_bytes()
    }

    /// Serves the files on loopback, and fetches [`ASSET`] from there.
    fn fetch_from(served: Vec<(&'static str, Vec<u8>)>, folder: &Path) -> Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(io::Result::ok);
                let request: String = lines.take_while(|line| !line.is_empty()).collect();
                let file = served.iter().find(|(name, _)| request.contains(&format!("/{name} ")));
                let (status, body) = file.map_or((404, &[][..]), |(_, body)| (200, body));
                let head = format!("HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
                let _ = stream.write_all(&[head.as_bytes(), body].concat());
            }
        });
        fetch(&address, ASSET, folder, |zip| Ok(zip.extract(folder)?))
    }

    #[test]
    fn an_intact_download_is_unpacked_and_then_kept() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, good) = (cache.path().join("godot"), archive("good"));
        fetch_from(vec![(SUMS, sums(&good, ASSET)), (ASSET, good)], &folder).unwrap();
        fetch_from(Vec::new(), &folder).unwrap();
        assert_eq!(files::list(&folder).unwrap(), ["complete", "engine"]);
        assert_eq!(files::read_text(&folder.join("engine")).unwrap(), "good");
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_ne!(folder.join("engine").metadata().unwrap().permissions().mode() & 0o100, 0);
        }
    }

    #[test]
    fn a_download_that_cannot_be_verified_leaves_nothing() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, good) = (cache.path().join("godot"), archive("good"));
        for (served, complaint) in [
            (vec![(SUMS, sums(&good, ASSET)), (ASSET, archive("evil"))], "does not match"),
            (vec![(SUMS, sums(&good, "other.zip")), (ASSET, good.clone())], "no checksum"),
            (vec![(ASSET, good.clone())], "cannot download"),
            (vec![(SUMS, sums(&good, ASSET))], "cannot download"),
        ] {
            let error = fetch_from(served, &folder).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
            assert!(files::list(&folder).unwrap().is_empty());
        }
        fetch_from(vec![(SUMS, sums(&good, ASSET)), (ASSET, good)], &folder).unwrap();
    }
}
