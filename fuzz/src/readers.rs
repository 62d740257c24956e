//! The readers of web pages and Word files, and the Markdown that they write.

use std::io::{Cursor, Write};
use std::path::Path;

use lazaretto::documents::read::{ReadOptions, read};
use lazaretto::text::chunk::ChunkOptions;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::text::{check_chunks, check_spans};
use crate::{Target, each_as_bytes};

const PAGES: [&str; 3] = [
    "<meta charset=gbk><title>T</title><h1>A<a href=#a>¶</a></h1><ol start=9><li>1<sup>2</sup><ul><li>b</ol>\
     <pre>```\n<i hidden>x</i></pre><dl><dt>a<dd>&amp;中<br></dl><script>s</script>",
    "<table><thead><tr><th colspan=3>a<tr><td><p>b<p>c<td hidden>d<table><td>e</table></table><template>t</template>",
    "<style media=all>.a,p#b.c{display:none!important}@media print{i{opacity:0}}/* c */b{color:#fff;font-size:.1em}\
     </style><p class=a>x<b style='background:white;position:absolute;left:-9999px;clip:rect(0,0,0,0);\
     height:0;overflow:hidden;visibility:hidden;font:0/0 a'>y",
];

/// The parts of a Word file, with a zero byte between them.
const PARTS: [&str; 4] = ["document", "styles", "numbering", "footnotes"];
const WORD: &str = "<d><body><p><pPr><pStyle val='h'/><numPr><ilvl val='1'/><numId val='1'/></numPr></pPr>\
    <r><rPr><vanish/><sz val='2'/><color val='FFFFFF'/><vertAlign val='superscript'/></rPr><t>1&amp;中</t><br/><tab/>\
    <footnoteReference id='2'/><txbxContent><p><r><t>box</t></r></p></txbxContent></r><del><r><t>x</t></r></del>\
    <oMath><f><num><r><t>a</t></r></num><den><sSup><e><r><t>b</t></r></e><sup/></sSup></den></f></oMath></p>\
    <tbl><tr><tc><tcPr><gridSpan val='2'/></tcPr><p><r><t># c</t></r></p></tc></tr></tbl></body></d>\0\
    <s><style styleId='h'><name val='heading 1'/><basedOn val='h'/><pPr><outlineLvl val='0'/></pPr></style></s>\0\
    <n><abstractNum abstractNumId='1'><lvl ilvl='1'><start val='9'/><numFmt val='chineseCounting'/>\
    <lvlText val='%1.%2'/></lvl></abstractNum><num numId='1'><abstractNumId val='1'/></num></n>\0\
    <f><footnote id='2' author='a'><p><r><t>note</t></r></p></footnote></f>";

/// Hidden ranges lie in the text, in order; the text grows no faster than the file; it can be chunked.
fn check(name: &str, bytes: &[u8]) -> bool {
    let Ok(extracted) = read(Path::new(name), bytes, &ReadOptions::default()) else { return false };
    check_spans(&extracted.text, &extracted.hidden);
    assert!(extracted.hidden.iter().all(|range| !range.is_empty()));
    assert!(extracted.text.len() <= 64 * bytes.len());
    check_chunks(&extracted.text, &extracted.layout, &ChunkOptions::default());
    true
}

/// Web pages, with their style sheets.
pub const HTML: Target = Target {
    seeds: || each_as_bytes(PAGES),
    run: |input| {
        // A PDF is known by its start, and its parser is not ours.
        if !input.starts_with(b"%PDF-") {
            assert!(check("a.html", input) || !PAGES.iter().any(|it| it.as_bytes() == input));
        }
    },
};

/// The XML of a Word file. It is packed here, so that its checksums are right.
pub const DOCX: Target = Target {
    seeds: || each_as_bytes([WORD]),
    run: |input| {
        let (mut archive, mut links) = (ZipWriter::new(Cursor::new(Vec::new())), String::new());
        let mut add = |name: &str, bytes: &[u8]| {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            archive.start_file(format!("word/{name}"), stored).unwrap();
            archive.write_all(bytes).unwrap();
        };
        for (part, xml) in PARTS.iter().zip(input.split(|&byte| byte == 0)) {
            add(&format!("{part}.xml"), xml);
            links += &format!("<Relationship Type='a/{part}' Target='{part}.xml'/>");
        }
        add("_rels/document.xml.rels", format!("<r>{links}</r>").as_bytes());
        assert!(check("a.docx", archive.finish().unwrap().get_ref()) || input != WORD.as_bytes());
    },
};
