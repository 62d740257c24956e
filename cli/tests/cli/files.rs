use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::shell::Shell;

/// A PDF with a line on each page. Readers rebuild the table of objects that it lacks.
fn pdf(pages: [&str; 2]) -> String {
    let page = |(number, text): (usize, &str)| {
        let stream = format!("BT /F 12 Tf 50 700 Td ({text}) Tj ET");
        format!(
            "{number} 0 obj<</Type/Page/Parent 2 0 R/Contents 1{number} 0 R/Resources<</Font<</F<</Type/Font\
             /Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n1{number} 0 obj<</Length {}>>stream\n{stream}\nendstream endobj\n",
            stream.len()
        )
    };
    format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n\
         2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 600 800]>>endobj\n{}trailer<</Root 1 0 R>>\n%%EOF",
        (3..).zip(pages).map(page).collect::<String>()
    )
}

#[test]
fn the_pdf_worker_cites_pages_and_a_broken_file_costs_only_itself() {
    let shell = Shell::with_embedder("none");
    let good = pdf(["The ferry leaves at noon.", "The beacon burns green."]);
    shell.write("in/good.pdf", &good);
    shell.write("in/broken.pdf", "%PDF-1.4\nnothing more");
    let reply = shell.json(&["ingest", "in"]);
    assert_eq!((&reply["documents"], reply["skipped"].as_array().unwrap().len()), (&json!(1), 1));
    let hit = &shell.json(&["recall", "beacon"])["hits"][0];
    assert_eq!(hit["location"]["page"], 2);
    let range = format!("{}..{}", hit["location"]["start"], hit["location"]["end"]);
    assert_eq!(shell.run(&["document", "in/good.pdf", "--range", &range]).stdout, hit["text"]);
    assert_eq!(shell.run(&["document", "good.pdf", "--original", "--reviewer"]).stdout, good);
}

#[test]
fn recall_is_narrowed_to_a_document() {
    let shell = Shell::with_embedder("none");
    shell.write(
        "in/it's \"a\".txt".replace('"', if cfg!(unix) { "\"" } else { "" }).as_str(),
        "The ferry is red.",
    );
    shell.write("in/b.txt", "The ferry is blue.");
    shell.json(&["ingest", "in", "--tag", "boats"]);
    let listed = shell.json(&["document"]);
    assert_eq!(
        shell.recall(&["ferry", "--document", listed["documents"][1]["path"].as_str().unwrap()]),
        ["The ferry is red."]
    );
    assert_eq!(
        shell.recall(&["ferry", "--document", "in/b.txt", "--where", "tag = x or tag = boats"]),
        ["The ferry is blue."]
    );
}

#[test]
fn a_dry_run_creates_no_store() {
    let shell = Shell::empty();
    shell.write("a.txt", "The ferry is red.");
    assert_eq!(shell.json(&["ingest", "a.txt", "--dry-run"])["chunks"], 1);
    assert!(!shell.path("store").exists());
}

#[test]
fn a_legacy_encoding_is_named_and_then_read() {
    let shell = Shell::with_embedder("none");
    shell.write("a.csv", b"text\n\xd6\xd0\xce\xc4\n");
    assert!(shell.fails(1, &["import", "a.csv"]).contains("--encoding"));
    shell.json(&["import", "a.csv", "--encoding", "gbk"]);
    assert_eq!(shell.recall(&["中文"]), ["中文"]);
}

#[test]
fn vectors_on_standard_input_make_an_external_store_that_its_export_recreates() {
    let shell = Shell::empty();
    let mut child = shell
        .command(&["import", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(br#"{"text": "North.", "vector": [0, 1]}"#).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(shell.json(&["export", "out.parquet"])["records"], 1);
    shell.json(&["--store", "copy", "import", "out.parquet", "--trust-origins"]);
    let stats = shell.json(&["--store", "copy", "stats"]);
    assert_eq!((&stats["embedder"], &stats["without_vector"]), (&json!("external:2"), &json!(0)));
}

#[test]
fn an_archive_refuses_writes_by_name() {
    let shell = Shell::with_embedder("none");
    shell.json(&["remember", "The ferry is red."]);
    assert_eq!(shell.json(&["archive", "sealed"])["records"], 1);
    assert_eq!(shell.recall(&["ferry", "--store", "sealed"]), ["The ferry is red."]);
    assert!(shell.fails(1, &["remember", "More.", "--store", "sealed"]).contains("sealed archive"));
}

#[test]
fn a_missing_instruction_file_comes_back_with_the_usual_permissions() {
    let shell = Shell::with_embedder("none");
    shell.write("repo/AGENTS.md", "Run the tests.");
    let path = shell.path("repo/AGENTS.md");
    let usual = path.metadata().unwrap().permissions();
    shell.json(&["files", "baseline", "repo", "--as", "dana"]);
    std::fs::remove_file(&path).unwrap();
    shell.run(&["files", "check", "repo", "--restore"]);
    assert_eq!(path.metadata().unwrap().permissions(), usual);
}

#[test]
fn a_file_that_was_never_ingested_hides_no_document_of_its_name() {
    let shell = Shell::with_embedder("none");
    shell.write("in/a.txt", "The ferry is red.");
    shell.json(&["ingest", "in"]);
    shell.write("a.txt", "Something else.");
    assert_eq!(shell.run(&["document", "a.txt"]).stdout, "The ferry is red.");
    shell.json(&["ingest", "a.txt"]);
    assert_eq!(shell.run(&["document", "a.txt"]).stdout, "Something else.");
}
