use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use lazaretto::documents::read::{Extracted, Format, ReadError, ReadOptions, find_files, read};
use zip::write::{SimpleFileOptions, ZipWriter};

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
    assert_eq!(read_as("a.log", "one stray \0").unwrap().text, "one stray \0");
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

fn hidden(extracted: &Extracted) -> Vec<&str> {
    extracted.hidden.iter().map(|range| &extracted.text[range.clone()]).collect()
}

#[test]
fn html_becomes_light_markdown() {
    let html = "<title>Site</title><script>if (a<b) run('<p>')</script><style>p{margin:0}</style>\
        <h2>Tea &amp; <i>茶</i><a href=#t>¶</a></h2><p>One\n 10<sup>3</sup><p># three<!-- no -->\
        <nav><a>Home</a><a>Blog</a></nav><ol start=4><li><p>Boil<ul><li>fast</ul><li>Pour</ol>\
        <table><tr><th colspan=2>Kind<th>Heat<tr><td><td><p>Green</p><td>80</table>\
        <pre>  a = 1\n# note</pre>";
    let expected = "# Site\n\n## Tea & 茶\n\nOne 10^3\n\n\\# three\n\nHome Blog\n\n4. Boil\n  - fast\n\
        5. Pour\n\n| Kind | | Heat |\n| | Green | 80 |\n\n```\n  a = 1\n# note\n```";
    let extracted = read_as("a.html", html).unwrap();
    assert_eq!((extracted.text.as_str(), extracted.hidden.len()), (expected, 0));
}

#[test]
fn html_that_a_browser_hides_is_kept_and_reported() {
    let sheet = "<style>/* c */ .x, p#y { display: none } .x.on { display: block } \
        .dark { background: #111 } @media print { .paper { display: none } }</style>";
    let hidden_with = |attributes: &str| {
        let html = format!("Before <p {attributes}>the <b>aside</b></p> after{sheet}");
        hidden(&read_as("a.html", html).unwrap()).join("|")
    };
    for attributes in [
        "hidden",
        "class='a x'",
        "id=y",
        "style='DISPLAY : None !important'",
        "style='visibility:hidden'",
        "style='opacity:0'",
        "style='font-size:0px'",
        "style='height:0;overflow:hidden'",
        "style='position:absolute;left:-9999px'",
        "style='clip:rect(0 0 0 0)'",
        "style='color:#FEFEFE'",
        "style='color:transparent'",
        "class=dark style='color:rgb(17,17,17)'",
    ] {
        assert_eq!(hidden_with(attributes), "the aside", "{attributes}");
    }
    for attributes in
        ["class='x on'", "class=paper", "class=dark style='color:white'", "style='height:0'"]
    {
        assert_eq!(hidden_with(attributes), "", "{attributes}");
    }
    let html = "<span><div hidden></span>a</div>b<pre>c<i hidden>d</i></pre>";
    assert_eq!(hidden(&read_as("a.html", html).unwrap()), ["a", "d"]);
}

#[test]
fn html_is_decoded_as_it_declares() {
    for meta in ["charset=gb2312", "http-equiv=Content-Type content='text/html; charset=GBK'"] {
        let html = [format!("<meta {meta}>").as_bytes(), b"\xd6\xd0\xce\xc4"].concat();
        assert_eq!(read_as("a.htm", html).unwrap().text, "中文");
    }
}

#[test]
fn html_laid_out_in_a_table_keeps_its_lines() {
    let lines: Vec<_> =
        (1..9).map(|number| format!("第{number}条 {}。", "内容".repeat(20))).collect();
    let html = format!("<table><tr><td><p>{}</table>", lines.join("<p>"));
    let text = read_as("a.html", html).unwrap().text;
    assert_eq!(text.lines().filter(|line| line.starts_with('第')).collect::<Vec<_>>(), lines);
}

#[test]
fn html_in_any_disorder_hides_whole_ordered_ranges() {
    let long = "long ".repeat(70);
    let mut pieces: Vec<_> =
        "<td>,<tr>,<table>,</table>,<pre>,</pre>,<li>,<ol>,</ol>,<h1>,</h1>,<p>,<br>,\
        <i hidden>,</i>,<sup>,<template>,</template>,<title/>,1,中 ,```,\n"
            .split(',')
            .collect();
    pieces.push(&long);
    let mut roll = crate::chunk::dice(1);
    for _ in 0..2000 {
        let html: String = (0..40).map(|_| pieces[roll(pieces.len())]).collect();
        let extracted = read_as("a.html", format!("start{html}")).unwrap();
        assert!(hidden(&extracted).iter().all(|text| !text.is_empty()), "{html}");
        assert!(extracted.hidden.is_sorted_by(|a, b| a.end <= b.start), "{html}");
    }
}

#[test]
fn html_may_nest_deeply() {
    let html = format!("{}<p hidden>deep", "<div><b>".repeat(25_000));
    assert_eq!(hidden(&read_as("a.html", html).unwrap()), ["deep"]);
}

/// A Word file with a body, and other parts by their kind.
fn docx(body: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        archive.start_file(format!("word/{name}"), SimpleFileOptions::default()).unwrap();
        write!(archive, "<w:root xmlns:w='urn:word'>{xml}</w:root>").unwrap();
    };
    add("document.xml", &format!("<w:body>{body}</w:body>"));
    let mut links = String::new();
    for (kind, xml) in parts {
        add(&format!("{kind}.xml"), xml);
        links += &format!("<Relationship Type='urn:links/{kind}' Target='{kind}.xml'/>");
    }
    add("_rels/document.xml.rels", &links);
    archive.finish().unwrap().into_inner()
}

fn run(text: &str) -> String {
    format!("<w:r><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", run(text))
}

#[test]
fn docx_keeps_headings_numbers_and_tables() {
    let styles = "<w:style w:styleId='2'><w:name w:val='heading 2'/></w:style>\
        <w:style w:styleId='Mine'><w:basedOn w:val='2'/></w:style>";
    let numbering = "<w:abstractNum w:abstractNumId='0'><w:lvl w:ilvl='0'><w:start w:val='109'/>\
        <w:numFmt w:val='chineseCountingThousand'/><w:lvlText w:val='第%1条'/></w:lvl>\
        <w:lvl w:ilvl='1'><w:numFmt w:val='lowerRoman'/><w:lvlText w:val='(%2)'/></w:lvl>\
        </w:abstractNum><w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>";
    let item = |level: u8, text| {
        paragraph(
            &format!("<w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='1'/></w:numPr>"),
            text,
        )
    };
    let cell = |text| format!("<w:tc>{}</w:tc>", paragraph("", text));
    let body = [
        paragraph("<w:pStyle w:val='Mine'/>", "R&amp;D"),
        [item(0, "甲"), item(1, "a"), item(1, "b"), item(0, "乙"), item(1, "c")].concat(),
        format!("<w:tbl><w:tr>{}{}{}</w:tr></w:tbl>", cell("x"), cell(""), cell("z")),
    ];
    let file = docx(&body.concat(), &[("styles", styles), ("numbering", numbering)]);
    let expected =
        "## R&D\n\n第一百零九条 甲\n  (i) a\n  (ii) b\n第一百一十条 乙\n  (i) c\n\n| x | | z |";
    assert_eq!(read_as("a.docx", file).unwrap().text, expected);
}

#[test]
fn docx_gives_the_current_text_with_its_boxes_equations_and_notes() {
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("", "Boxed"));
    let body = format!(
        "<w:p>{}<w:del>{}</w:del><w:ins>{}</w:ins><w:r><w:footnoteReference w:id='1'/></w:r>\
         <w:r><AlternateContent><Choice>{text_box}</Choice><Fallback>{text_box}</Fallback>\
         </AlternateContent></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t> unseen</w:t></w:r>\
         <oMath><f><num>{}</num><den>{}</den></f></oMath></w:p>",
        run("Pay "),
        run("ten"),
        run("five"),
        run("a+b"),
        run("2"),
    );
    let footnotes = format!("<w:footnote w:id='1'>{}</w:footnote>", paragraph("", "Euros."));
    let comments =
        format!("<w:comment w:id='0' w:author='Li'>{}</w:comment>", paragraph("", "Why?"));
    let file = docx(&body, &[("footnotes", &footnotes), ("comments", &comments)]);
    let extracted = read_as("a.docx", file).unwrap();
    let expected = "Pay five[^1] unseen (a+b)/2\n\nBoxed\n\n# Footnotes\n\n[^1]: Euros.\n\n\
        # Comments\n\n[^c0] (Li): Why?";
    assert_eq!((extracted.text.as_str(), hidden(&extracted)), (expected, vec!["unseen"]));
}

#[test]
fn docx_that_cannot_be_read_gives_the_cause() {
    assert_eq!(read_as("a.docx", b"\xd0\xcf\x11\xe0"), Err(ReadError::LockedWord));
    assert!(matches!(read_as("a.docx", "PK"), Err(ReadError::Damaged { .. })));
    let deep = docx(&"<w:p>".repeat(100_000), &[]);
    assert!(read_as("a.docx", deep).unwrap_err().to_string().contains("nested too deeply"));

    let declaring = |size: u32| {
        let mut file = docx(&paragraph("", "Text"), &[]);
        let entry = file.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        read_as("a.docx", file)
    };
    assert_eq!(declaring(1 << 31), Err(ReadError::TooLarge { format: Format::Docx }));
    assert!(matches!(declaring(10), Err(ReadError::Damaged { .. })));
}

/// A PDF with these page contents. /E is Helvetica, /C is Chinese, and /X maps to no characters.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let composite = |encoding: &str, ordering: &str| {
        format!(
            "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/{encoding}/DescendantFonts\
             [<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor<</Flags 6>>\
             /CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>>>]>>"
        )
    };
    let fonts = format!(
        "/E<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C{}/X{}",
        composite("UniGB-UCS2-H", "GB1"),
        composite("Identity-H", "Identity"),
    );
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 600 800]>>", pages.len()),
    ];
    for content in pages {
        let stream = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/Contents {stream} 0 R/Resources<</Font<<{fonts}>>>>>>"
        ));
        objects.push(format!("<</Length {}>>stream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n{table}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF"
    )
    .into()
}

fn shown(x: usize, y: usize, text: &str) -> String {
    format!("BT /E 10 Tf {x} {y} Td ({text}) Tj ET ")
}

#[test]
fn pdf_is_read_by_page_in_english_and_chinese() {
    let first = [
        "BT /E 20 Tf 50 750 Td (Report) Tj ET ".to_owned(),
        shown(50, 700, "A word at the end of a full line is some-"),
        shown(50, 688, "times divided."),
        shown(50, 688, "times divided."),
    ];
    let file = pdf(&[&first.concat(), "", "BT /C 10 Tf 50 700 Td <4E2D6587> Tj ET"]);
    let extracted = read_as("download", file).unwrap();
    let english = "# Report\n\nA word at the end of a full line is sometimes divided.\n\n";
    assert_eq!(extracted.text, format!("{english}中文\n\n"));
    assert_eq!(extracted.layout.page_starts, [0, english.len(), english.len()]);
}

#[test]
fn pdf_columns_are_read_in_turn_however_they_are_drawn() {
    let line = |number: usize| format!("line {number:02} of a column of running prose");
    let expected = (0..18).map(line).collect::<Vec<_>>().join(" ");
    let by_column: fn(usize) -> usize = |step| step;
    for order in [by_column, |step| step % 3 * 6 + step / 3, |step| 17 - step] {
        let draw =
            |number: usize| shown(30 + number / 6 * 180, 700 - number % 6 * 12, &line(number));
        let page: String = (0..18).map(order).map(draw).collect();
        assert_eq!(read_as("a.pdf", pdf(&[&page])).unwrap().text.trim(), expected);
    }
}

#[test]
fn pdf_table_cells_keep_their_wrapped_text() {
    let grid = "50 680 100 30 re 150 680 100 30 re 50 650 100 30 re 150 650 100 30 re S ";
    let cells = [(55, 698, "Net"), (155, 692, "12"), (55, 686, "profit"), (155, 662, "7")];
    let page = grid.to_owned()
        + &cells.map(|(x, y, text)| shown(x, y, text)).concat()
        + &shown(55, 662, "Tax");
    let text = read_as("a.pdf", pdf(&[&page])).unwrap().text;
    assert_eq!(text.trim(), "| Net profit | 12 |\n| Tax | 7 |");
}

#[test]
fn pdf_that_cannot_be_read_gives_the_cause() {
    let scan = "600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI";
    assert_eq!(read_as("a.pdf", pdf(&[scan])), Err(ReadError::Scanned));
    let garbled = "BT /X 10 Tf 50 700 Td <000100020003> Tj ET";
    assert_eq!(read_as("a.pdf", pdf(&[garbled])), Err(ReadError::Garbled));
    assert!(matches!(read_as("a.pdf", "%PDF-1.4 no more"), Err(ReadError::Damaged { .. })));

    let key = "00".repeat(32);
    let lock =
        format!("/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{key}>/U<{key}>>>/ID[(a)(a)]/Root");
    let locked = String::from_utf8(pdf(&[""])).unwrap().replace("/Root", &lock);
    assert_eq!(read_as("a.pdf", &locked), Err(ReadError::Locked));
    let options = ReadOptions { password: Some("guess".into()), ..ReadOptions::default() };
    assert_eq!(
        read(Path::new("a.pdf"), locked.as_bytes(), &options),
        Err(ReadError::WrongPassword)
    );
}

#[cfg(unix)]
#[test]
fn a_worker_that_dies_or_hangs_costs_only_its_file() {
    use lazaretto::documents::read::Isolation;
    use std::time::Duration;

    let with_worker = |script: &str, timeout| {
        let isolation =
            Isolation::Worker { program: "sh".into(), args: vec!["-c".into(), script.into()] };
        let options = ReadOptions { isolation, timeout, ..ReadOptions::default() };
        read(Path::new("a.pdf"), &pdf(&[&" ".repeat(1 << 20)]), &options)
    };
    assert!(matches!(with_worker("kill -KILL $$", None), Err(ReadError::Crashed(_))));
    let limit = Duration::from_millis(20);
    assert_eq!(with_worker("exec sleep 600", Some(limit)), Err(ReadError::TimedOut(limit)));
}
