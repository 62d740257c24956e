//! Questions about the evaluation documents and statutes. Questions and answers are model-labelled.

use Place::{Anywhere, Article, Page};

/// Where in its file an answer stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// The file has neither pages nor articles.
    Anywhere,
    /// Counted from 1.
    Page(u32),
    /// By its number.
    Article(u32),
}

/// A question, and where its answer is.
#[derive(Debug, Clone, Copy)]
pub struct Question {
    /// What is asked.
    pub text: &'static str,
    /// The file, from the data folder.
    pub file: &'static str,
    /// The page or article.
    pub place: Place,
}

const fn ask(file: &'static str, place: Place, text: &'static str) -> Question {
    Question { text, file, place }
}

/// Every file has a question, but for the scan and the locked PDF, which are skipped.
#[rustfmt::skip]
pub const QUESTIONS: &[Question] = &[
    ask("documents/docx/equations.docx", Anywhere, "What is the angle θ for m=1?"),
    ask("documents/docx/footnotes.docx", Anywhere, "Where does the tachyon walk?"),
    ask("documents/docx/headings-table-image.docx", Anywhere, "Which AutoGen document has a table with 49e168b7 and a test image?"),
    ask("documents/docx/simple-list.docx", Anywhere, "Which list has an apple and a banana?"),
    ask("documents/docx/strict-format.docx", Anywhere, "Which document says only Test?"),
    ask("documents/docx/tables.docx", Anywhere, "What is in the bottom right cell, next to bottom left?"),
    ask("documents/docx/text-box.docx", Anywhere, "Where is the datum plane labelled?"),
    ask("documents/docx/with-comment.docx", Anywhere, "Who left a test comment in the doc?"),
    ask("documents/html/autogen-blog.html", Anywhere, "Can a tuned gpt-3.5-turbo beat an untuned gpt-4 on easy math problems?"),
    ask("documents/html/mercurial.html", Anywhere, "How do changesets become divergent when history is shared?"),
    ask("documents/html/mozilla-2.html", Anywhere, "What does the Valence extension in Firefox Developer Edition do?"),
    ask("documents/html/v8-blog.html", Anywhere, "How do I make Emscripten emit a standalone Wasm file?"),
    ask("documents/html/wikipedia.html", Anywhere, "When was Mozilla founded, and by whom?"),
    ask("documents/html/wikipedia.html", Anywhere, "Which company develops the Servo layout engine with Mozilla?"),
    ask("documents/licenses/mammoth.txt", Anywhere, "On what conditions does Michael Williamson allow redistribution in binary form?"),
    ask("documents/licenses/markitdown.txt", Anywhere, "Under which licence does Microsoft Corporation grant permission?"),
    ask("documents/licenses/pdfplumber.txt", Anywhere, "What copyright does Jeremy Singer-Vine hold?"),
    ask("documents/licenses/py-pdf-sample-files.txt", Anywhere, "What does ShareAlike require when I share adapted material?"),
    ask("documents/licenses/readability.txt", Anywhere, "When does the Apache patent licence terminate because of litigation?"),
    ask("documents/pdf/paper-page.pdf", Page(1), "What are the two steps of conversation programming?"),
    ask("documents/pdf/scotus-transcript.pdf", Page(1), "Who appeared for the respondent in Knowles v. Mirzayance?"),
    ask("documents/pdf/three-column-federal-register.pdf", Page(1), "By what date must the FAA receive comments on the proposed AD?"),
    ask("documents/pdf/three-column-federal-register.pdf", Page(2), "How many fatalities did the Lion Air accident near Jakarta cause?"),
    ask("documents/pdf/two-column.pdf", Page(3), "What are the capital and official languages of Finland?"),
    ask("documents/pdf/wide-table.pdf", Page(1), "How many firearm background checks did Kentucky have in November 2015?"),
    ask("documents/pdf/word365-tagged.pdf", Page(1), "Which table row has Alouette and Farfadet?"),
    ask("documents/pdf/zh-quarterly-report.pdf", Page(3), "东北电气本报告期的加权平均净资产收益率是多少？"),
    ask("documents/pdf/zh-quarterly-report.pdf", Page(4), "报告期末一共有多少普通股股东？"),
    ask("documents/pdf/zh-tables.pdf", Page(1), "八车道高速公路的停车区用地指标基准值是多少？"),
    ask("statutes/civil-code-zh/总则.md", Article(188), "普通的诉讼时效是几年？"),
    ask("statutes/civil-code-zh/物权编.md", Article(359), "住宅用地的使用权到期以后怎么办？"),
    ask("statutes/civil-code-zh/合同编.md", Article(586), "定金最多可以占合同标的额的多少？"),
    ask("statutes/civil-code-zh/合同编.md", Article(577), "民法典第五百七十七条说了什么？"),
    ask("statutes/civil-code-zh/人格权编.md", Article(1032), "法律上的隐私指的是什么？"),
    ask("statutes/civil-code-zh/婚姻家庭编.md", Article(1077), "申请离婚登记后多少天内可以撤回？"),
    ask("statutes/civil-code-zh/继承编.md", Article(1127), "哪些人是第一顺序继承人？"),
    ask("statutes/civil-code-zh/侵权责任编.md", Article(1254), "从楼上抛掷物品砸伤了人，由谁负责？"),
    ask("statutes/civil-code-zh/附则.md", Article(1260), "民法典施行后，哪些法律同时废止？"),
    ask("statutes/civil-code-zh/附则.md", Article(1259), "第1259条是什么内容？"),
    ask("statutes/gdpr-en.txt", Article(33), "How soon must a controller notify the supervisory authority of a data breach?"),
    ask("statutes/gdpr-en.txt", Article(17), "What does Article 17 say?"),
];
