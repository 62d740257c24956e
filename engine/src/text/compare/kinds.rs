//! Which words are kinds of others, and which exclude each other. Words are listed by the heads of their synonyms.

use super::synonyms::word;
use super::term::{Kind, Term};
use crate::text::lexicon::{Forms, Key, Lexicon};

/// No word may lead back to itself.
#[rustfmt::skip]
static BROADER: Lexicon<Key, 1024> = Lexicon::new(Forms::Stemmed, &[
    (word("person"), "man woman boy girl child baby toddler adult teenager player rider biker cyclist worker student teacher
        doctor chef musician singer dancer driver athlete surfer climber skier swimmer runner racer crowd"),
    (word("child"), "boy girl toddler baby"),
    (word("animal"), "dog cat horse cow sheep goat pig bird fish monkey lion tiger bear panda deer rabbit mouse hamster
        squirrel elephant snake turtle frog kitten puppy duck rhino shrimp kangaroo zebra giraffe fox wolf"),
    (word("dog"), "puppy terrier poodle retriever"), (word("cat"), "kitten"),
    (word("young"), "child boy girl toddler baby teenager puppy kitten"),
    (word("bird"), "parrot duck eagle pigeon"),
    (word("food"), "meat chicken beef pork fish rice bread pizza pasta noodle cheese egg soup cake vegetable fruit banana"),
    (word("meat"), "beef pork chicken steak bacon"),
    (word("vegetable"), "onion potato tomato carrot pepper broccoli cucumber garlic cabbage eggplant lettuce"),
    (word("fruit"), "apple banana orange lemon pear grape melon peach"),
    (word("drink"), "sip beer wine"), (word("toy"), "doll"),
    (word("liquid"), "water milk oil juice"),
    (word("instrument"), "guitar piano flute violin drum keyboard trumpet harp cello saxophone"),
    (word("vehicle"), "car truck bus van jeep motorcycle bicycle"),
    (word("water"), "lake river sea pool pond stream"),
    (word("weapon"), "gun sword rifle pistol knife"), (word("gun"), "rifle pistol shotgun"),
    (word("container"), "box bowl pot jar bottle"), (word("building"), "house church school hotel"),
    (word("furniture"), "sofa chair table bed"), (word("hat"), "cap"), (word("clothes"), "shirt jacket coat"),
    (word("game"), "football soccer basketball tennis chess"), (word("sport"), "football soccer basketball tennis"),
    (word("move"), "run walk jump dance crawl"), (word("run"), "race jog"), (word("walk"), "hike stroll"),
    (word("cook"), "fry boil bake roast grill"), (word("put"), "pour sprinkle add"), (word("hold"), "carry"),
    (word("perform"), "act dance sing"), (word("look"), "watch"), (word("jump"), "dive"),
    (word("clean"), "polish rinse scrub"), (word("table"), "desk"), (word("outside"), "yard field garden park"),
    (word("rock"), "cliff"), (word("ground"), "floor field"), (word("eat"), "chew devour"), (word("cut"), "carve mince"),
]);

/// The words of one list are alternatives: a thing is at most one of them at a time.
#[rustfmt::skip]
static ALTERNATIVES: Lexicon<Key, 512> = Lexicon::new(Forms::Stemmed, &[
    (word("colour"), "red blue green yellow black white grey brown orange purple pink"),
    (word("direction"), "north south east west"), (word("side"), "left right"), (word("theme"), "dark light"),
    (word("period"), "hourly daily nightly weekly monthly quarterly yearly"), (word("season"), "spring summer autumn winter"),
    (word("day"), "today tomorrow yesterday"), (word("meal"), "vegan vegetarian"), (word("indent"), "tab space"),
    (word("enable"), "enable disable"), (word("allow"), "allow forbid block"), (word("open"), "open close"),
    (word("accept"), "accept approve reject cancel"), (word("succeed"), "succeed pass fail"), (word("win"), "win lose"),
    (word("like"), "like dislike"), (word("increase"), "increase decrease"), (word("true"), "true false"),
    (word("public"), "public private"), (word("need"), "need mandatory optional"), (word("safe"), "safe unsafe dangerous"),
    (word("valid"), "valid invalid expire"), (word("active"), "active inactive"), (word("online"), "online offline"),
    (word("available"), "available unavailable"), (word("legal"), "legal illegal"), (word("up"), "up down"),
    (word("high"), "high low"), (word("hot"), "hot cold"), (word("big"), "big small"), (word("quick"), "quick slow"),
    (word("alive"), "alive dead"), (word("empty"), "empty full"), (word("married"), "married single divorced"),
    (word("support"), "support unsupported deprecated"), (word("possible"), "possible impossible"), (word("free"), "free pay"),
    (word("drink"), "tea coffee"), (word("units"), "metric imperial"), (word("cloud"), "aws azure gcp"),
    (word("database"), "postgresql mysql mariadb mongodb sqlite oracle"), (word("installer"), "npm pnpm yarn bun"),
    (word("editor"), "vim neovim emacs vscode helix"), (word("framework"), "react vue angular svelte"),
    (word("shell"), "bash zsh"), (word("builder"), "maven gradle"), (word("environment"), "pip poetry uv conda"),
    (word("language"), "english chinese french german spanish japanese"),
]);

/// Whether whatever is `specific` is also `general`.
pub(super) fn is_kind_of(specific: &Term, general: &Term) -> bool {
    fn leads_to(word: Key, general: Key) -> bool {
        let mut leads = false;
        BROADER.look_up(word, |broader| leads |= broader == general || leads_to(broader, general));
        leads
    }
    specific.kind == Kind::Word && general.kind == Kind::Word && leads_to(specific.key, general.key)
}

pub(super) fn are_alternatives(a: &Term, b: &Term) -> bool {
    ALTERNATIVES.get(a.key).is_some_and(|list| ALTERNATIVES.get(b.key) == Some(list))
}

/// Whether `value` is in the list of alternatives that `attribute` names.
pub(super) fn is_alternative_of(value: &Term, attribute: &Term) -> bool {
    ALTERNATIVES.get(value.key) == Some(attribute.key)
}
