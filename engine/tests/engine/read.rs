use std::fs;
use std::path::Path;

use lazaretto::documents::read::{Extracted, Format, ReadError, ReadOptions, find_files, read};

fn read_as(name: &str, bytes: impl AsRef<[u8]>) -> Result<Extracted, ReadError> {
    read(Path::new(name), bytes.as_ref(), &ReadOptions::default())
}

#[test]
fn text_is_the_file_exactly() {
    let content = "\u{feff}# 标题\r\n\r\nBody\r\n";
    for (name, format) in [("a.MD", Format::Markdown), ("a.rs", Format::Code), ("A", Format::Text)]
    {
        let extracted = read_as(name, content).unwrap();
        assert_eq!((extracted.text.as_str(), extracted.format), (content, format));
    }
}

#[test]
fn a_legacy_encoding_is_named_and_not_guessed() {
    let gbk = b"\xd6\xd0\xce\xc4";
    assert!(read_as("a.txt", gbk).unwrap_err().to_string().contains("--encoding"));
    let with = |encoding: &str, bytes: &[u8]| {
        let options = ReadOptions { encoding: Some(encoding.into()), ..ReadOptions::default() };
        read(Path::new("a.txt"), bytes, &options).map(|it| it.text)
    };
    assert_eq!(with("gbk", gbk).unwrap(), "中文");
    assert_eq!(with("gbk", "中文".as_bytes()).unwrap(), "中文");
    assert_eq!(with("gbk", b"\xff\xfeh\0i\0").unwrap(), "\u{feff}hi");
    assert_eq!(with("utf-16le", b"h\0i\0").unwrap(), "hi");
    assert_eq!(with("klingon", gbk), Err(ReadError::UnknownEncoding("klingon".into())));
}

#[test]
fn files_without_text_give_the_cause() {
    assert_eq!(read_as("a.pdf", ""), Err(ReadError::Empty));
    assert_eq!(read_as("a.txt", "\u{feff} \n"), Err(ReadError::Empty));
    assert_eq!(read_as("a.png", b"\x89PNG\0\0"), Err(ReadError::Binary));
    assert_eq!(read_as("a.rtf", "{\\rtf1}"), Err(ReadError::Unsupported("rtf".into())));
}

#[test]
fn a_walk_leaves_out_ignored_hidden_secret_and_huge_files() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    for name in ["b.md", "a/z.txt", "build/x.txt", ".cache/y.txt", ".notes", "id_rsa", "tls.pem"] {
        fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        fs::write(at(name), "text").unwrap();
    }
    fs::write(at(".gitignore"), "build/\n").unwrap();
    fs::File::create(at("huge.html")).unwrap().set_len(Format::Html.size_limit() + 1).unwrap();

    let found = find_files(&[at(""), at(".notes"), at("b.md"), at("tls.pem")]).unwrap();
    assert_eq!(found.files, [".notes", "a/z.txt", "b.md", "tls.pem"].map(at));
    let skipped: Vec<_> = found.skipped.iter().map(|it| it.path.clone()).collect();
    assert_eq!(skipped, ["huge.html", "id_rsa"].map(at));
    assert!(find_files(&[at("missing")]).unwrap_err().to_string().contains("missing"));
}

#[cfg(unix)]
#[test]
fn a_walk_follows_no_link_and_takes_no_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("a.txt"), "text").unwrap();
    std::os::unix::fs::symlink(folder.path(), at("loop")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());

    let found = find_files(&[at(""), at("pipe")]).unwrap();
    assert_eq!((found.files, found.skipped.len()), (vec![at("a.txt")], 2));
    assert_eq!(find_files(&[at("loop")]).unwrap().files, [at("loop/a.txt")]);
}
