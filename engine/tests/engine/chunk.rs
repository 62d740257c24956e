use std::collections::HashSet;

use lazaretto::text::chunk::{ChunkOptions, Layout, Statute, Syntax, article_asked, chunk};

fn layout(syntax: Syntax) -> Layout {
    Layout { syntax, page_starts: Vec::new() }
}

fn sized(size: usize) -> ChunkOptions {
    ChunkOptions { size, ..ChunkOptions::default() }
}

fn passages(text: &str, syntax: Syntax, size: usize) -> Vec<&str> {
    chunk(text, &layout(syntax), &sized(size)).into_iter().map(|it| &text[it.range]).collect()
}

fn paths(text: &str, syntax: Syntax) -> Vec<String> {
    let chunks = chunk(text, &layout(syntax), &ChunkOptions::default());
    chunks.iter().map(|it| it.headings.join(" > ")).collect()
}

fn articles_with(text: &str, statute: Statute) -> Vec<Option<u32>> {
    let options = ChunkOptions { statute, ..ChunkOptions::default() };
    chunk(text, &layout(Syntax::Plain), &options).iter().map(|it| it.article).collect()
}

fn articles(text: &str) -> Vec<Option<u32>> {
    articles_with(text, Statute::Auto)
}

/// A fixed sequence of numbers below the bound given at each call.
pub fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    }
}

fn jumble(seed: u64) -> String {
    let pieces: Vec<&str> =
        "\n/\n/\n\n/\n\n/ /   /\t/\u{3000}/word/Two words/. /, /。/，/”/中文句子/é/😀/\
        # /## Title/\n===\n/\n---\n/```/\n- /|/\nArticle 1/\nArticle 2/\nArticle 3 /\n第一条 /\
        \n第二条/\n第一章 /\nSection 1/\nSection 2/\n§ 3/\nCHAPTER IV/1. Scope/**/\
        unbrokenunbrokenunbrokenunbroken/                              "
            .split('/')
            .collect();
    let mut roll = dice(seed);
    (0..roll(400)).map(|_| pieces[roll(pieces.len())]).collect()
}

#[test]
fn chunks_are_trimmed_bounded_and_cover_any_text() {
    let mut roll = dice(1);
    for seed in 0..3000 {
        let text = jumble(seed).replace("\n\n", ["\n\n", "\r\n\r\n", "\r"][roll(3)]);
        let syntax = [Syntax::Plain, Syntax::Markdown, Syntax::Code][roll(3)];
        let mut page_starts = vec![0, roll(text.len() + 9), roll(text.len() + 9)];
        page_starts.sort();
        let statute = [Statute::Auto, Statute::On][roll(2)];
        let options = ChunkOptions { size: roll(120), overlap: roll(60), statute };
        let layout = Layout { syntax, page_starts };
        let mut covered = 0;
        for chunk in chunk(&text, &layout, &options) {
            let passage = &text[chunk.range.clone()];
            assert!(!passage.is_empty() && passage == passage.trim(), "{seed}: {passage:?}");
            assert!(passage.replace("\r\n", "\n").len() <= options.size.max(16), "{seed}");
            assert_eq!(text[covered..chunk.range.start.max(covered)].trim(), "", "{seed}");
            assert!(chunk.range.end > covered, "{seed}: {passage:?} adds nothing");
            let page_of = |at: usize| {
                layout.page_starts.partition_point(|&it| text.floor_char_boundary(it) <= at) as u32
            };
            assert_eq!(chunk.page, Some(page_of(chunk.range.start)), "{seed}");
            assert_eq!(chunk.page, Some(page_of(chunk.range.end - 1)), "{seed}");
            covered = chunk.range.end;
        }
        assert_eq!(text[covered..].trim(), "", "{seed}");
    }
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    for seed in 0..1500 {
        let unix = jumble(seed);
        let windows = format!("\u{feff}{}", unix.replace('\n', "\r\n"));
        let syntax = [Syntax::Plain, Syntax::Markdown, Syntax::Code][seed as usize % 3];
        let describe = |text: &str| -> Vec<_> {
            let chunks = chunk(text, &layout(syntax), &sized(40 + seed as usize % 90)).into_iter();
            chunks.map(|it| (text[it.range].replace('\r', ""), it.headings, it.article)).collect()
        };
        assert_eq!(describe(&unix), describe(&windows), "{seed}");
    }
}

#[test]
fn an_edit_changes_only_nearby_chunks() {
    // Paragraphs of one length are the hard case: greedy filling never falls back into step.
    let paragraphs: Vec<_> =
        (1000..2000).map(|number| format!("Note {number}.{}", " Some words".repeat(20))).collect();
    for separator in ["\n\n", "\n"] {
        let before = paragraphs.join(separator);
        let known: HashSet<_> = passages(&before, Syntax::Plain, 750).into_iter().collect();
        for edited in (0..1000).step_by(37) {
            let mut paragraphs = paragraphs.clone();
            paragraphs[edited].push_str(&" and more".repeat(25));
            let after = paragraphs.join(separator);
            let passages = passages(&after, Syntax::Plain, 750);
            let changed = passages.iter().filter(|it| !known.contains(*it)).count();
            assert!((1..=12).contains(&changed), "{changed} chunks changed by edit {edited}");
        }
    }
}

#[test]
fn markdown_headings_give_the_path() {
    let text = "---\n# note\ntitle: x\n---\nIntro\n\n# Guide\n\n## Install ##\n\n```sh\n# comment\n```\n\n\
        使用\n---\n\nRun it.\n\nOther\n=====\n\n#hashtag\n\n## Nothing below";
    assert_eq!(paths(text, Syntax::Markdown), ["", "Guide > Install", "Guide > 使用", "Other"]);
    let passages = passages(text, Syntax::Markdown, 750);
    assert!(passages[1].starts_with("# Guide") && passages[3].ends_with("Nothing below"));
    assert_eq!(paths(text, Syntax::Code), [""]);
}

#[test]
fn restructured_text_levels_follow_first_use() {
    let text =
        "=====\nGuide\n=====\n\nA.\n\nUse\n~~~\n\nB.\n\nFlags\n=====\n\nC.\n\nEnd\n~~~\n\nD.";
    let expected = ["Guide", "Guide > Use", "Guide > Use > Flags", "Guide > End"];
    assert_eq!(paths(text, Syntax::Plain), expected);
}

#[test]
fn a_heading_stays_with_a_long_paragraph() {
    let text = format!("# A rather long heading for this size\n\n{}", "word ".repeat(40));
    assert!(passages(&text, Syntax::Markdown, 80)[0].ends_with("word"));
}

#[test]
fn a_cut_paragraph_overlaps_by_whole_sentences() {
    let english =
        "The first sentence is the long one. It ends. Then Dr. Lee reads Art. 5 to us all.";
    let expected = [
        "The first sentence is the long one. It ends.",
        "It ends. Then Dr. Lee reads Art. 5 to us all.",
    ];
    assert_eq!(passages(english, Syntax::Plain, 72), expected);
    let chinese = "他说：“今天天气很好。”走吧！我们一起去公园散步，再去吃饭。";
    let expected = ["他说：“今天天气很好。”走吧！", "走吧！我们一起去公园散步，再去吃饭。"];
    assert_eq!(passages(chinese, Syntax::Plain, 60), expected);
}

#[test]
fn code_is_cut_between_definitions() {
    let (first, second) = ("def a():\n    one()\n    two()", "def b():\n    one()\n\n    two()");
    assert_eq!(passages(&format!("{first}\n\n{second}\n"), Syntax::Code, 54), [first, second]);
}

#[test]
fn chinese_articles_are_found_under_their_divisions() {
    let text = "第七编 附则\n第一章 一般规定\n　　第一千零九条　依照本法\n第十条的规定处理。\n\
        第一千零一十条 本法施行。\n第二款内容。\n第二章 其他\n第一千零一十一条所有旧法废止。";
    assert_eq!(articles(text), [Some(1009), Some(1010), Some(1011)]);
    assert_eq!(paths(text, Syntax::Plain)[2], "第七编 附则 > 第二章 其他 > 第一千零一十一条");
}

#[test]
fn contents_and_references_start_no_article() {
    let text = "Contents\n\nArticle 1 Scope\nArticle 2 Terms\nArticle 3 Repeal\n\nIt is enacted.\n\n\
        CHAPTER I\nGeneral\n\nArticle 1\nScope\n\nThis applies subject to\nArticle 3\nand to\n\
        Article 2(1).\n\nArticle 9 of the Treaty stands.\n\nArticle 2\nTerms\n\nWords mean things.\n\n\
        Article 3\nRepeal\n\nThe old law ends.\n\nANNEX I\n\nA list.";
    assert_eq!(articles(text), [None, Some(1), Some(2), Some(3), None]);
    assert_eq!(paths(text, Syntax::Plain)[2], "CHAPTER I General > Article 2 Terms");
}

#[test]
fn an_act_may_number_its_sections() {
    for label in ["Section", "SEC.", "§"] {
        let text: String =
            (4..7).map(|it| format!("{label} {it}. Duty\n\nIt binds.\n\n")).collect();
        assert_eq!(articles(&text), [Some(4), Some(5), Some(6)]);
        assert_eq!(articles_with(&text, Statute::Off), [None]);
    }
}

#[test]
fn one_article_is_a_statute_only_on_request() {
    let text = "An excerpt.\n\nArticle 17 Erasure\n\nData is erased.";
    assert_eq!(articles(text), [None]);
    assert_eq!(articles_with(text, Statute::On), [None, Some(17)]);
}

#[test]
fn questions_name_articles() {
    for (query, expected) in [
        ("第1260条", Some(1260)),
        ("民法典第五百七十七条说了什么", Some(577)),
        ("第三章第 １２ 条", Some(12)),
        ("民法典1043条", Some(1043)),
        ("第一千零五条", Some(1005)),
        ("What does Article 17(1) say?", Some(17)),
        ("GDPR art.6", Some(6)),
        ("Section 2, Article IV", Some(4)),
        ("under § 5", Some(5)),
        ("the article I wrote on particle 3", None),
        ("state of the art 2020", None),
        ("第三章有三条鱼", None),
        ("Article 99999999999", None),
    ] {
        assert_eq!(article_asked(query), expected, "{query}");
    }
}
