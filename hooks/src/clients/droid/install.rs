//! Droid's settings, and what switches its hooks off.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Host;

use crate::clients::client::{Client, Registrar};
use crate::clients::registrars::InSettings;
use crate::doctor::check::Findings;
use crate::doctor::registration::ClientSettings;
use crate::install::dialect::{Dialect, Matchers};
use crate::install::plan::FilePlan;
use crate::install::settings;
use crate::sys::dirs;

const SETTINGS: Dialect = Dialect { matchers: Matchers::Patterns, allows_comments: true, ..Dialect::COMMON };
const HOOKS: Dialect = Dialect { file: "hooks.json", hooks_key: None, empty_file: Some("{}\n"), ..SETTINGS };
const MANAGED: [&str; 2] = ["/etc/factory/settings.json", "/Library/Application Support/Factory/settings.json"];

pub fn user_folder() -> io::Result<PathBuf> {
    Ok(dirs::base("FACTORY_HOME_OVERRIDE", "")?.join(".factory"))
}

/// The hooks in `settings.json` count only while there is no `hooks.json`, so a new one would switch them off.
pub struct WhereItsHooksAre;

fn in_use(folder: &Path) -> InSettings {
    let has_hooks =
        || settings::peek(&folder.join(SETTINGS.file))["hooks"].as_object().is_some_and(|it| !it.is_empty());
    InSettings { dialect: if !folder.join(HOOKS.file).exists() && has_hooks() { &SETTINGS } else { &HOOKS }, diagnose }
}

impl Registrar for WhereItsHooksAre {
    fn install(&self, client: &'static Client, folder: &Path, program: &str) -> io::Result<FilePlan> {
        let (older, present) = (folder.join("hooks").join(HOOKS.file), folder.join(HOOKS.file));
        if older.exists() && !present.exists() {
            let (older, present) = (older.display(), present.display());
            return Err(io::Error::other(format!("a new {present} would switch off {older}; move that there first")));
        }
        in_use(folder).install(client, folder, program)
    }

    fn uninstall(&self, client: &'static Client, folder: &Path) -> io::Result<FilePlan> {
        let registrars = [&HOOKS, &SETTINGS].map(|dialect| InSettings { dialect, diagnose });
        let mut holding = registrars.iter().filter(|registrar| registrar.program(client, folder).is_some());
        let mut plan = holding.next().unwrap_or(&registrars[0]).uninstall(client, folder)?;
        for other in holding {
            plan.changes.extend(other.uninstall(client, folder)?.changes);
        }
        Ok(plan)
    }

    fn examine(&self, client: &'static Client, host: &dyn Host) -> Findings {
        let folders = [false, true].into_iter().flat_map(|for_project| client.folder(for_project, host));
        let mut registrars: Vec<_> = folders.map(|folder| in_use(&folder)).collect();
        registrars.dedup_by_key(|registrar| registrar.dialect.file);
        let mut all = Findings::default();
        for Findings { is_set_up, mut checks } in registrars.iter().map(|registrar| registrar.examine(client, host)) {
            checks.retain(|check| !all.checks.contains(check));
            all.is_set_up |= is_set_up;
            all.checks.extend(checks);
        }
        all
    }

    fn program(&self, client: &'static Client, folder: &Path) -> Option<String> {
        in_use(folder).program(client, folder)
    }

    fn graphs(&self, client: &'static Client, folder: &Path) -> Vec<String> {
        in_use(folder).graphs(client, folder)
    }
}

fn diagnose(found: &ClientSettings, Findings { checks, .. }: &mut Findings) {
    let names = [SETTINGS.file, "settings.local.json", HOOKS.file];
    let files = names.iter().flat_map(|name| found.client.files_named(name, found.host)).map(|(path, _)| path);
    checks.extend(found.switched_off_in(files, "hooksDisabled"));
    checks.extend(found.switched_off_in(MANAGED.map(PathBuf::from), "allowManagedHooksOnly"));
}
