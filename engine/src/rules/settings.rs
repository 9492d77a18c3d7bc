//! Switching rules and packs off and on, and changing their level.

use super::format::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Off,
    /// At the level that the rule states.
    On,
    To(Level),
}

#[derive(Clone, Debug)]
pub struct Setting {
    /// A rule's id or a pack's name.
    pub name: String,
    pub is_pack: bool,
    pub switch: Switch,
    /// It comes from a source that may only tighten.
    pub is_untrusted: bool,
}

pub fn level(settings: &[Setting], id: &str, pack: &str, stated: Level, is_on: bool) -> Option<Level> {
    let applying = settings.iter().filter(|setting| setting.name == if setting.is_pack { pack } else { id });
    applying.fold(is_on.then_some(stated), |level, setting| {
        let wanted = match setting.switch {
            Switch::Off => None,
            Switch::On => Some(stated),
            Switch::To(level) => Some(level),
        };
        if setting.is_untrusted { level.max(wanted) } else { wanted }
    })
}
