//! How words behave in a statement. Words are listed by the heads of their synonyms.

use super::term::Term;
use crate::text::lexicon::{Forms, Lexicon};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    /// Usually a verb, even without an ending.
    Verb,
    /// Ties a thing to its value and says little else, so that one can reword another.
    Linking,
    /// A thing has one of these at a time.
    OneValue,
    /// Only one thing is, or did, this.
    OneSubject,
    /// A thing can have many of these at once.
    ManyValues,
    /// An event of which there can be many, each on its own date.
    Recurring,
    /// A number after it says which one is meant.
    Numbered,
    /// Reverses or voids what it is added to.
    Undoing,
    /// One end of a range, whose value says nothing of the other end.
    Bound,
    /// At the start of a sentence, it gives an order.
    Command,
    /// A subject that stands for whoever the statement concerns.
    Anyone,
    /// Takes many objects, unless they are alternatives.
    Choosing,
    /// One of the many things that can be said of a thing at once.
    Quality,
}

#[rustfmt::skip]
static USAGES: Lexicon<Usage, 1024> = Lexicon::new(Forms::Stemmed, &[
    (Usage::Verb, "like dislike prefer live work use need want go come make take give get keep buy sell pay send ship run
        begin eat drink write win lose meet lead teach think know say tell see build hold wear ride drive speak talk
        include allow accept visit born found invent discover can cannot must should expire belong"),
    (Usage::Linking, "locate host set schedule run listen serve available reach held hold occur happen stand use point
        configure value equal total number go live find found take place plan address name last remain send pay 位 定 设"),
    (Usage::OneValue, "favourite default name colour language region branch editor status address password version capital
        city country timezone format theme mode level owner manager ceo author president nickname code title type role
        framework engine backend provider vendor shell license licence currency method password live born locate
        headquarter employer answer winner"),
    (Usage::OneSubject, "capital ceo author owner president founder manager lead winner maintainer chair win invent found
        discover write direct largest biggest highest tallest longest oldest"),
    (Usage::ManyValues, "like dislike want support include visit buy eat drink see know meet go play watch read try learn
        can provide offer add fix thank feel sound look love make take get say tell talk help share check import return
        allergic intolerant afraid fear interested speak study attend travel collect own subscribe"),
    (Usage::Recurring, "appointment checkup consultation haircut lesson class session rehearsal workshop interview lunch dinner"),
    (Usage::Numbered, "order ticket issue invoice bug article section chapter step item case table figure page line task
        request pr number paragraph part note rule flight record user customer patient"),
    (Usage::Undoing, "without fail refuse reject stop cease except forbid unable false fake former ex hardly rarely seldom
        wrong incorrect untrue outdated obsolete until lack 假 错 误 不断 不错"),
    (Usage::Command, "use send pay set run contact call connect deploy wire transfer submit put keep make"),
    (Usage::Anyone, "customer client user person everyone employee team we you buyer member"),
    (Usage::Choosing, "use prefer"),
    (Usage::Quality, "good great nice bad fine big small quick slow old young long short hard easy simple complex clean
        dirty ready busy happy sad safe important useful useless helpful stable flaky reliable cheap expensive popular
        empty noisy quiet friendly beautiful awesome cool funny tall kind smart strong weak robust secure messy"),
    (Usage::Bound, "begin end maximum minimum arrive leave depart open close before after read write upload download"),
]);

impl Usage {
    #[inline]
    pub fn fits(self, term: &Term) -> bool {
        let mut fits = false;
        USAGES.look_up(term.key, |usage| fits |= usage == self);
        fits
    }
}
