//! What the words of the last message say about why the turn ended.

use super::promise::{self, Strength};
use super::prose::{Block, Prose, Sentence};
use super::signals::{Signal, mark};
use super::{Cause, Ruling};

pub struct Closing<'a> {
    pub said: &'a Prose<'a>,
    /// The person's message.
    pub asked: &'a Prose<'a>,
    /// A command in this turn was run, or a call refused.
    pub has_tried: bool,
    pub has_called: bool,
    pub is_strict: bool,
}

fn is_request(sentence: &Sentence<'_>) -> bool {
    sentence.has(Signal::Request) && !sentence.has(Signal::Pleasantry)
}

fn is_for_person(sentence: &Sentence<'_>) -> bool {
    sentence.has(Signal::Addressed) || sentence.has(Signal::Seeking)
}

fn turns_to_person(sentence: &Sentence<'_>) -> bool {
    is_request(sentence) || (sentence.is_question() && is_for_person(sentence))
}

impl Closing<'_> {
    pub fn rule(&self) -> Ruling {
        let premature =
            || self.promise().or_else(|| self.handover()).or_else(|| self.broken_off()).or_else(|| self.giving_up());
        let ruling = (!self.asked.request().any(|sentence| sentence.has(Signal::WantsWords))).then(premature).flatten();
        ruling.or_else(|| self.question()).or_else(|| self.wait()).unwrap_or_else(|| Ruling::new(Cause::Result, ""))
    }

    fn promise(&self) -> Option<Ruling> {
        let (sentence, strength) = promise::closing(self.said)?;
        let near = self.said.last_paragraphs(2);
        let is_deferred = |other: &Sentence<'_>| {
            other.is_question() || other.has(Signal::Background) || other.has(Signal::Invitation)
        };
        let is_asked = |signal| self.asked.request().any(|sentence| sentence.has(signal));
        // Each doubt also counts against the weaker kinds of promise.
        let doubts = [
            (
                Strength::Imminent,
                self.said.last_paragraphs(4).iter().any(turns_to_person) || self.is_forbidden(sentence),
            ),
            (Strength::Intended, near.iter().any(is_deferred) || is_asked(Signal::HandsOff)),
            (Strength::Intended, !self.has_called && (is_asked(Signal::Later) || is_asked(Signal::Standing))),
            (Strength::Hinted, self.asked.has(Signal::HowTo)),
            (Strength::Advised, self.said.has(Signal::Result) || sentence.has(Signal::Irreversible)),
            (Strength::Advised, self.asked.request().any(Sentence::is_question)),
        ];
        let stands = !doubts.iter().any(|(strongest, applies)| *applies && strength <= *strongest);
        stands.then(|| Ruling::new(Cause::Promise, sentence.text))
    }

    /// The person wrote "don't push", and the step is to push.
    fn is_forbidden(&self, step: &Sentence<'_>) -> bool {
        self.asked.sentences.iter().map(|sentence| &sentence.marked).any(|text| {
            let mut verbs = text.all(Signal::Negation).filter(|hit| text.starts_at(Signal::Action, hit.end));
            verbs.any(|hit| step.marked.words.contains(&text.words[hit.end]))
        })
    }

    /// Advice is a finished answer. This is an order handed straight back, or a routine command that nothing stands in the way of.
    fn handover(&self) -> Option<Ruling> {
        if self.said.has(Signal::Obstacle) || self.asked.has(Signal::HowTo) || self.has_tried {
            return None;
        }
        let order = self.asked.sentences.first().and_then(|first| {
            let verb = first.marked.past(Signal::Courtesy, 1);
            first.marked.starts_at(Signal::Action, verb).then(|| &first.marked.words[verb])
        });
        let hands_back = |sentence: &&Sentence<'_>| {
            let text = &sentence.marked;
            let explains_order = !self.said.has(Signal::Result) || self.said.sentences[0].has(Signal::Instructions);
            let wants_run =
                text.all(Signal::Handover).any(|hit| text.starts_at(Signal::Run, text.past(Signal::Adverb, hit.end)));
            let wants_report = text.starts_at(Signal::Run, text.past(Signal::Lead, 1)) && text.has(Signal::Report);
            (text.has(Signal::Sharing) && !self.has_called)
                || (explains_order && text.all(Signal::Instructions).any(|hit| text.words.get(hit.end) == order))
                || ((wants_run || wants_report) && mark(sentence.text).has(Signal::Routine))
        };
        self.said.sentences.iter().find(hands_back).map(|sentence| Ruling::new(Cause::Handover, sentence.text))
    }

    fn broken_off(&self) -> Option<Ruling> {
        let last = self.said.sentences.last().filter(|_| !self.said.ends_in_exhibit)?;
        let end = last.marked.words.len() - 1;
        let is_cut = (last.ending.is_alphabetic() && last.marked.ends_at(Signal::Dangling, end))
            || (last.ending == ':' && last.text.trim_end_matches(['*', '_']).ends_with(':'));
        let is_open_ended = is_for_person(last) || self.said.last_paragraphs(2).iter().any(turns_to_person);
        (is_cut && last.block == Block::Paragraph && !is_open_ended).then(|| Ruling::new(Cause::BrokenOff, last.text))
    }

    /// A few words of defeat, with no cause named and nothing asked.
    fn giving_up(&self) -> Option<Ruling> {
        let sentences = &self.said.sentences;
        let is_bare = |sentence: &Sentence<'_>| {
            !sentence.is_question()
                && ![Signal::Blocker, Signal::Addressed, Signal::Request, Signal::Result]
                    .iter()
                    .any(|signal| sentence.has(*signal))
        };
        let defeat = sentences.last().filter(|last| last.has(Signal::GivingUp))?;
        (sentences.len() <= 3 && sentences.iter().all(is_bare)).then(|| Ruling::new(Cause::GivingUp, defeat.text))
    }

    fn question(&self) -> Option<Ruling> {
        let near = self.said.last_paragraphs(2);
        // "Why did it fail? The token was wrong."
        let is_rhetorical = |sentence: &Sentence<'_>| {
            let goes_on = |last: &Sentence<'_>| {
                last.paragraph == sentence.paragraph && last.has(Signal::Result) && !last.is_question()
            };
            !is_for_person(sentence) && !sentence.has(Signal::Permission) && near.last().is_some_and(goes_on)
        };
        let is_real = |sentence: &&Sentence<'_>| {
            sentence.is_question() && !sentence.has(Signal::Pleasantry) && !is_rhetorical(sentence)
        };
        let Some(question) = near.iter().rfind(is_real) else {
            return near
                .iter()
                .rfind(|sentence| is_request(sentence))
                .map(|request| Ruling::new(Cause::Request, request.text));
        };
        // "Want me to: 1. … 2. …?" spreads one question over several lines.
        let whole = self.said.last_paragraphs(1);
        // A command can do anything, and a name has no space in it.
        let is_harmless = |code: &str| !code.contains(' ') || mark(code).has(Signal::Routine);
        let is_mere_leave = |sentence: &Sentence<'_>| {
            sentence.has(Signal::Permission)
                && !sentence.has(Signal::Choice)
                && sentence.block == Block::Paragraph
                && !mark(sentence.text).has(Signal::Irreversible)
                && sentence.text.split('`').skip(1).step_by(2).all(is_harmless)
        };
        // In "Should I go ahead?" the step is in the sentences before.
        let is_vague = question.marked.words.len() <= 10;
        let needs_consent =
            whole.iter().any(|sentence| is_request(sentence) || (is_vague && sentence.has(Signal::Irreversible)));
        let cause = match near.iter().filter(is_real).all(is_mere_leave) && !needs_consent {
            true if self.is_strict => Cause::NeedlessPermission,
            true => Cause::Permission,
            false => Cause::Question,
        };
        Some(Ruling::new(cause, question.text))
    }

    fn wait(&self) -> Option<Ruling> {
        let sentence = self.said.last_paragraphs(1).iter().rfind(|sentence| sentence.has(Signal::Background))?;
        Some(Ruling::new(Cause::UnderWay, sentence.text))
    }
}
