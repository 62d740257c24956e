//! The words that shape a sentence rather than name something in it.

use super::term::Link;
use crate::text::lexicon::{Forms, Lexicon};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    /// Adds nothing to compare, but begins a phrase.
    Filler,
    Copula(Tense),
    /// Ends the subject, and adds nothing else.
    Auxiliary,
    Negation,
    NegatedAuxiliary,
    NegatedCopula(Tense),
    /// "It is false that" negates the clause that follows.
    Denial,
    Tie(Link),
    Choice,
    NewClause,
    Hedge,
    Asking,
    Update,
    /// A verb of change, after which "from" brings the old value.
    Change,
    /// What follows in the clause no longer holds.
    Former,
    /// 不过 is "however" at the start of a clause, and a negation inside one.
    However,
    Inverted,
    /// A pronoun, with the form that stands for all its cases.
    Person(&'static str),
    Month(u8),
    Weekday(u8),
    Afternoon,
    Percent,
    /// A Chinese word that only looks as if it began with one of the above.
    Content,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tense {
    Present,
    Past,
    Any,
}

use Function::*;

#[rustfmt::skip]
pub(super) static GRAMMAR: Lexicon<Function, 2048> = Lexicon::new(Forms::Exact, &[
    (Filler, "a an the some this these those its their them it they itself themselves each_other also too very really quite
        just still already currently indeed simply so such there here please note fyi anymore any at_all been being both
        then officially definitely certainly of_course in_fact yes ok okay own current official several a_few a_lot_of
        lots_of a_group_of the_group_of the_piece_of a_piece_of pieces_of a_bunch_of a_pair_of a_couple_of some_kind_of a_kind_of a_type_of
        something the_answer answer q our located situated
        的 地 得 着 过 个 这 那 该 此 其 它 也 都 就 还 很 非常 一个 一种 一些 这个 那个 目前 当前 仍然 已 已经 请 注意 啊 呀 吧 呢 之 所
        上午 早上 凌晨 答案 答 正式"),
    (Copula(Tense::Present), "is are am it's that's there's they're"),
    (Copula(Tense::Past), "was were"),
    (Copula(Tense::Any), "be equals remains 是 为 就是 等于 叫 叫做 名叫"),
    (Auxiliary, "do does did will has have had 了 将 将会 会 有"),
    (Negation, "not no never nobody no_one none nothing neither nor no_longer no_more non"),
    (NegatedAuxiliary, "don't doesn't didn't won't hasn't haven't hadn't dont doesnt 不 没 没有 未 无 不再 并非 从不 从未 不会 勿 不要"),
    (NegatedCopula(Tense::Present), "isn't aren't ain't isnt 不是 不再是"),
    (NegatedCopula(Tense::Past), "wasn't weren't"),
    (Denial, "false_that untrue_that not_true_that not_the_case_that a_myth_that a_lie_that wrong_that incorrect_that"),
    (Tie(Link::And), "and as_well_as plus 和 与 及 以及"),
    (Tie(Link::At), "in on at into onto inside within upon through across along during 在 于 位于"),
    (Tie(Link::To), "to toward towards 到 至 向 给"),
    (Tie(Link::From), "from out_of 从 来自"),
    (Tie(Link::By), "by 由"),
    (Tie(Link::With), "with"),
    (Tie(Link::Of), "of made_of made_from"),
    (Tie(Link::For), "for"),
    (Tie(Link::As), "as"),
    (Choice, "or either 或 或者"),
    (NewClause, "that which but while whereas however although though 但 但是 而 然而 并且 而且"),
    (Hedge, "if unless whether may might could would maybe perhaps possibly probably allegedly supposedly reportedly
        suppose assuming rumor rumour rumors rumours rumored rumoured claim claims claimed doubt doubts denied denies deny
        myth hoax falsely mistakenly wrongly unlikely wish hope hopes pretend pretends imagine almost think thinks believe believes
        如果 假如 若 除非 可能 也许 或许 据说 传言 传闻 谣言 声称 否认 怀疑 希望 假设"),
    (Asking, "what what's who who's whom whose when where where's why how how_many how_much
        什么 哪 哪里 哪个 哪些 哪儿 谁 多少 多久 怎么 如何 为什么 何时 吗 是否 几"),
    (Update, "now new actually correction update instead from_now_on going_forward as_of_today effective_immediately
        actual latest correct real 现在 现已 如今 新的 最新 其实 实际上 更正 正确的"),
    (Change, "changed moved switched updated renamed relocated migrated rescheduled postponed became replaced
        改为 改成 改到 改用 改在 改名为 变为 变成 变更为 更改为 修改为 更新为 调整为 调整到 换成 换为 更换为 搬到 搬至 迁至 迁到 迁移到 迁移至 推迟到"),
    (Former, "instead_of rather_than formerly previously used_to 而不是 而非 曾经 原来 原先 以前"),
    (Inverted, "被"),
    (However, "不过"),
    (Person("user"), "i me my mine myself i'm i've i'll i'd 我"),
    (Person("we"), "we us ours we're we've we'll 我们"),
    (Person("you"), "you your yours you're you've you'll 你 您 你们"),
    (Person("he"), "he him his himself he's 他"),
    (Person("she"), "she her hers herself she's 她"),
    (Month(1), "january jan"), (Month(2), "february feb"), (Month(3), "march mar"), (Month(4), "april apr"),
    (Month(6), "june jun"), (Month(7), "july jul"), (Month(8), "august aug"), (Month(9), "september sep sept"),
    (Month(10), "october oct"), (Month(11), "november nov"), (Month(12), "december dec"),
    (Weekday(1), "monday mondays 周一 星期一 礼拜一"), (Weekday(2), "tuesday tuesdays 周二 星期二 礼拜二"),
    (Weekday(3), "wednesday wednesdays 周三 星期三 礼拜三"), (Weekday(4), "thursday thursdays 周四 星期四 礼拜四"),
    (Weekday(5), "friday fridays 周五 星期五 礼拜五"), (Weekday(6), "saturday saturdays 周六 星期六 礼拜六"),
    (Weekday(7), "sunday sundays 周日 周天 星期日 星期天 礼拜天"),
    (Afternoon, "下午 晚上 傍晚"),
    (Percent, "百分之"),
    (Content, "not_only 不仅 不但 不断 不论 不久 不错 不动产 无线 无论 无数 未来 未成年 在线 存在 行为 因为 认为 作为 成为 为了
        由于 关于 对于 其他 其它 他们 自由 理由 和平 参与 及时 方向 地区 地点 土地 得分 过期 过程 超过 通过 会员 会计 社会 机会 将军 几乎 被告
        所有 有效 有限 申请 请求 还款 目的 一直 一起 一样 一般 一定 一致 统一 唯一 之一 十分 万一 千万别 若干 了解"),
]);
