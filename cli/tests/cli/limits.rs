//! Input past each limit of `docs/limits.md` is refused by a process that has little memory and
//! little processor time, and leaves nothing in the store.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Cursor, Write};
use std::process::Command;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, DictionaryArray, NullArray, RecordBatch, StringArray};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use serde_json::json;

use crate::shell::Shell;

const MIB: usize = 1 << 20;
/// 768 MiB of heap and stacks, 20 s of processor time, and no core dump.
const CAPPED: &str = r#"ulimit -d 786432 && ulimit -t 20 && ulimit -c 0 && exec "$@""#;

struct Capped(Shell);

impl Capped {
    fn new() -> Self {
        Self(Shell::with_embedder("external:2"))
    }

    /// Its standard input never ends. Returns its exit status, and all that it printed.
    fn run(&self, arguments: &[&str]) -> (Option<i32>, String) {
        let output = Command::new("sh")
            .args(["-c", CAPPED, "sh", env!("CARGO_BIN_EXE_lazaretto"), "--store", "store"])
            .args(arguments)
            .current_dir(&self.0.folder)
            .stdin(File::open("/dev/zero").unwrap())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        (output.status.code(), printed)
    }

    #[track_caller]
    fn says(&self, codes: &[i32], arguments: &[&str], cause: &str) {
        let (code, printed) = self.run(arguments);
        let is_refusal = code.is_some_and(|it| codes.contains(&it)) && printed.contains(cause);
        let shown = arguments.join(" ");
        assert!(
            is_refusal && !printed.contains("panicked"),
            "{shown:.200}: {code:?} {printed:.600}"
        );
    }

    #[track_caller]
    fn refuses(&self, arguments: &[&str], cause: &str) {
        self.says(&[1, 2], arguments, cause);
    }

    #[track_caller]
    fn refuses_import(&self, name: &str, contents: impl AsRef<[u8]>, cause: &str) {
        self.0.write(name, contents);
        self.refuses(&["import", name], cause);
    }

    /// A file that starts so and goes on with zeros, which take no space.
    fn sparse(&self, name: &str, start: &str, length: usize) {
        self.0.write(name, start);
        let file = File::options().write(true).open(self.0.path(name)).unwrap();
        file.set_len(length as u64).unwrap();
    }
}

impl Drop for Capped {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.0.json(&["stats"])["records"] == 0);
    }
}

fn nested(open: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + &close.repeat(levels)
}

#[test]
fn endless_input_is_cut_off() {
    let capped = Capped::new();
    for (command, limit) in [
        ("remember -", "16 MiB"),
        ("remember x --input /dev/zero", "16 MiB"),
        ("observe - --channel web --source s", "16 MiB"),
        ("recall -", "16 MiB"),
        ("check --tool t --args -", "16 MiB"),
        ("canary -", "16 MiB"),
        ("files propose AGENTS.md", "16 MiB"),
        ("scan", "limit is 16777216"),
        ("policy /dev/zero", "1 MiB"),
        ("alerts --fingerprints /dev/zero", "128 MiB"),
        ("incident verify /dev/zero", "128 MiB"),
        ("recall --queries /dev/zero", "limit is 134217728"),
        ("audit verify /dev/zero", "limit is 134217728"),
        ("import -", "limit of 1 GiB"),
    ] {
        capped.refuses(&command.split(' ').collect::<Vec<_>>(), limit);
    }
}

#[test]
fn a_huge_file_is_not_read() {
    let capped = Capped::new();
    for (name, start, command, cause) in [
        ("a.jsonl", "{\"text\": \"", "import", "limit is 134217728"),
        ("a.json", "[{\"text\": \"", "import", "limit of 1 GiB"),
        ("a.csv", "text\n", "import", "limit of 1 GiB"),
        ("case.json", "{", "replay", "limit is 1048576"),
    ] {
        capped.sparse(name, start, 8192 * MIB);
        capped.refuses(&[command, name], cause);
    }
    capped.sparse("AGENTS.md", "", 8192 * MIB);
    capped.refuses(&["files", "baseline", "AGENTS.md", "--as", "bo"], "limit is 1048576");
    for (name, limit) in [("a.txt", 1024), ("a.html", 256), ("a.docx", 512), ("a.pdf", 1024)] {
        capped.sparse(name, "", limit * MIB + 1);
        capped.says(&[0, 1], &["ingest", name], &format!("is {limit} MiB"));
    }
}

#[test]
fn each_field_of_a_record_has_its_limit() {
    let capped = Capped::new();
    let long = |bytes: usize| json!("a".repeat(bytes + 1));
    for (field, value, limit) in [
        ("text", long(16 * MIB), 16 * MIB),
        ("ref", long(1024), 1024),
        ("key", long(1024), 1024),
        ("session", long(1024), 1024),
        ("source", long(8192), 8192),
        ("tags", json!([long(1024)]), 1024),
        ("tags", json!(vec!["a"; 1025]), 1024),
        ("meta", json!({ "a": long(MIB) }), MIB),
        ("vector", json!(vec![1; 8193]), 8192),
    ] {
        let mut line = json!({ "text": "a" });
        line[field] = value;
        capped.refuses_import("a.jsonl", line.to_string(), &format!("limit is {limit}"));
    }
}

#[test]
fn a_record_of_millions_of_values_is_not_parsed() {
    let capped = Capped::new();
    let wide = format!("[{}0]", "[0],".repeat(6 * MIB));
    for line in [
        format!(r#"{{"text": "a", "meta": {{"a": {wide}}}}}"#),
        format!(r#"{{"memory": "a", "metadata": {wide}}}"#),
        format!(r#"{{"text": "a", "parents": {wide}}}"#),
        format!(r#"{{"text": "a", "meta": "{wide}"}}"#),
        format!(r#"{{"text": "a", "lazaretto": "{wide}"}}"#),
    ] {
        capped.refuses_import("a.jsonl", line, "number of JSON values");
    }
    capped.refuses_import("a.csv", format!("text,vector\na,\"{wide}\""), "number of JSON values");
    capped.refuses_import("a.csv", format!("text,tags\na,{}", "a;".repeat(MIB)), "limit is 1024");
    let entity =
        json!({ "name": "n".repeat(MIB), "entityType": "t", "observations": vec!["o"; 9999] });
    capped.refuses_import("a.jsonl", entity.to_string(), "invalid entity");
}

#[test]
fn each_number_and_name_of_a_request_has_its_limit() {
    let capped = Capped::new();
    let (most, name, source) = (u64::MAX.to_string(), "a".repeat(1025), "a".repeat(8193));
    let recipients: Vec<_> = (0..1025).map(|n| format!("u{n}@port.example")).collect();
    let targets = json!({ "to": recipients }).to_string();
    capped.0.write("a.txt", "a");
    capped.0.write("q.jsonl", json!({ "query": "a".repeat(MIB + 1) }).to_string());
    for (arguments, cause) in [
        (&["recall", "a", "-k", &most][..], "limit is 10000"),
        (&["list", "--limit", &most], "limit is 10000"),
        (&["audit", "--limit", &most], "limit is 10000"),
        (&["recall", "--queries", "q.jsonl"], "limit is 1048576"),
        (&["reembed", "--embedder", "external:8193"], "limit is 8192"),
        (&["ingest", "a.txt", "--chunk-size", &most], "limit is 8388608"),
        (&["recall", "a", "--user", &name], "limit is 1024"),
        (&["canary", &name], "limit is 1024"),
        (&["quarantine", "--source", "s", "--reason", &source], "limit is 8192"),
        (&["check", "--tool", "send_mail", "--args", &targets], "limit is 1024"),
    ] {
        capped.refuses(arguments, cause);
    }
    capped.says(&[0], &["recall", "a", "--json", "--budget", &most], "cannot_confirm");
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let capped = Capped::new();
    let deep = nested("[", "]", 50_000);
    capped.refuses(&["recall", "a", "--where", &nested("(", ")", 50_000)], "limit is 32");
    capped.refuses(&["list", "--where", &"not ".repeat(25_000)], "limit is 32");
    capped.refuses(&["remember", "a", "--meta", &format!("{{\"a\": {deep}}}")], "recursion limit");
    capped.refuses(&["check", "--tool", "t", "--args", &deep], "recursion limit");
    capped.refuses(&["check", "--tool", "t", "--args", &nested("[", "]", 34)], "limit is 32");
    capped.refuses_import("a.json", &deep, "recursion limit");
    capped.refuses_import(
        "a.jsonl",
        format!("{{\"text\": \"a\", \"b\": {deep}}}"),
        "recursion limit",
    );
    capped.0.write("a.html", "<b>".repeat(2 * MIB + 1));
    capped.says(&[0, 1], &["ingest", "a.html"], "left open");
}

#[test]
fn a_policy_can_neither_nest_nor_multiply() {
    let capped = Capped::new();
    let words = vec!["a"; 20_000].join(",");
    let aliases = format!("slots:\n- &s {{key: k, aliases: [{words}]}}\n{}", "- *s\n".repeat(99));
    let rule = "screening: {rules: [{name: n, tier: block, pattern: '((a{1000}){1000}){1000}'}]}";
    for (yaml, cause) in [
        (format!("slots: {}", nested("[", "]", 400_000)), "invalid policy"),
        (format!("slots:\n{}a", "- ".repeat(400_000)), "invalid policy"),
        (format!("write: {}", nested("{<<: ", "}", 100_000)), "invalid policy"),
        (aliases, "invalid policy"),
        (rule.into(), "size limit"),
    ] {
        capped.0.write("p.yaml", yaml);
        capped.refuses(&["policy", "p.yaml"], cause);
    }
}

/// A Word file whose central directory says that its body unpacks to `declared` bytes.
fn docx(body: &str, declared: usize) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(body.as_bytes()).unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    let entry = bytes.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(declared as u32).to_le_bytes());
    bytes
}

#[test]
fn a_zip_bomb_is_not_unpacked() {
    let capped = Capped::new();
    let (blanks, deep) = (" ".repeat(8 * MIB), nested("<p>", "</p>", 100_000));
    for (bytes, cause) in [
        (docx(&blanks, 4000 * MIB), "is 512 MiB"),
        (docx(&blanks, 100), "damaged DOCX"),
        (docx(&deep, deep.len()), "nested too deeply"),
    ] {
        capped.0.write("a.docx", bytes);
        capped.says(&[0, 1], &["ingest", "a.docx"], cause);
    }
}

#[test]
fn a_vector_file_is_not_taken_at_its_word() {
    let capped = Capped::new();
    capped.0.write("a.jsonl", "{\"text\": \"a\"}");
    let array =
        |shape: &str| format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}");
    for (header, declared, cause) in [
        (array("(1, 2)"), Some(u32::MAX), "limit is 10000"),
        (array("(1, 4000000000)"), None, "limit is 8192"),
        (array("(1000000000000, 2)"), None, "has 1000000000000 rows"),
        (array("(9223372036854775807, 8192)"), None, "array of numbers"),
        (array(&nested("(", ")", 4000)), None, "array of numbers"),
        (nested("{", "}", 4000) + "()", None, "array of numbers"),
    ] {
        let length = declared.unwrap_or(header.len() as u32).to_le_bytes();
        capped.0.write("a.npy", [b"\x93NUMPY\x02\x00", &length[..], header.as_bytes()].concat());
        capped.refuses(&["import", "a.jsonl", "--vectors", "a.npy"], cause);
    }
}

/// One column named `text`, as a file and as a stream.
fn arrow(column: ArrayRef, compression: Option<CompressionType>) -> [Vec<u8>; 2] {
    let batch = RecordBatch::try_from_iter([("text", column)]).unwrap();
    let (schema, options) = (batch.schema(), IpcWriteOptions::default());
    let options = options.try_with_compression(compression).unwrap();
    let mut file = FileWriter::try_new_with_options(Vec::new(), &schema, options.clone()).unwrap();
    let mut stream = StreamWriter::try_new_with_options(Vec::new(), &schema, options).unwrap();
    file.write(&batch).and(stream.write(&batch)).unwrap();
    [file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

#[test]
fn an_arrow_file_is_not_taken_at_its_word() {
    let capped = Capped::new();
    let most = i32::MAX.to_le_bytes();
    capped.refuses_import("a", [b"ARROW1\0\0", &most[..], b"ARROW1"].concat(), "limit is 64 MiB");
    capped.refuses_import("a", [[0xFF; 4], most].concat(), "limit is 64 MiB");

    let text = Arc::new(StringArray::from(vec!["a".repeat(77_777)]));
    let declares_more = arrow(text.clone(), Some(CompressionType::ZSTD)).map(|mut bytes| {
        let size = bytes.windows(8).rposition(|it| it == 77_777i64.to_le_bytes()).unwrap();
        bytes[size..][..8].copy_from_slice(&(1i64 << 40).to_le_bytes());
        bytes
    });
    let nulls = arrow(Arc::new(NullArray::new(1 << 40)), None);
    let repeated = DictionaryArray::<Int32Type>::new(vec![0; 4096].into(), text);
    let [repeated, _] = arrow(Arc::new(repeated), Some(CompressionType::ZSTD));
    for bytes in declares_more.into_iter().chain(nulls).chain([repeated]) {
        capped.refuses_import("a", bytes, "unpacks past the limit");
    }
}

#[test]
fn a_parquet_file_is_not_taken_at_its_word() {
    let capped = Capped::new();
    let file = |footer: &[u8], length: usize| {
        [b"PAR1", footer, &(length as u32).to_le_bytes(), b"PAR1"].concat()
    };
    capped.refuses_import("a", file(b"", 4000 * MIB), "limit is 64 MiB");
    capped.refuses_import("a", file(b"", 60 * MIB), "declares more than it holds");

    // Compact Thrift: a version, a schema of groups of one child around a column, and no rows.
    let (group, column) = (b"\x35\x00\x18\x01a\x15\x02\x00", b"\x15\x02\x25\x00\x18\x01a\x00");
    for (levels, cause) in [(4000, "nest past the limit"), (500_000, "limit is 4096")] {
        let count =
            [0, 7, 14].map(|at| (levels >> at) as u8 & 0x7F | if at < 14 { 0x80 } else { 0 });
        let schema = [&count[..], &group.repeat(levels - 1), column].concat();
        let footer = [b"\x15\x02\x19\xFC", &schema[..], b"\x16\x00\x19\x0C\x00"].concat();
        capped.refuses_import("a", file(&footer, footer.len()), cause);
    }
}
