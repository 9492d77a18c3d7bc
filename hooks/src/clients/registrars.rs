//! The two ways in which clients take a hook.

use std::io;
use std::path::Path;

use checkrein_engine::Host;

use super::client::{Client, Registrar};
use crate::doctor::check::Findings;
use crate::doctor::registration::ClientSettings;
use crate::install::dialect::Dialect;
use crate::install::plan::FilePlan;
use crate::install::script::Script;
use crate::install::settings::Settings;
use crate::{doctor, install};

/// Commands in a settings file.
pub struct InSettings {
    pub dialect: &'static Dialect,
    /// Adds the checks that only this client needs.
    pub diagnose: fn(&ClientSettings, &mut Findings),
}

impl Registrar for InSettings {
    fn install(&self, client: &'static Client, folder: &Path, program: &str) -> io::Result<FilePlan> {
        install::hooks::install(&Settings::in_folder(client, self.dialect, folder)?, program)
    }

    fn uninstall(&self, client: &'static Client, folder: &Path) -> io::Result<FilePlan> {
        install::hooks::uninstall(&Settings::in_folder(client, self.dialect, folder)?)
    }

    fn examine(&self, client: &'static Client, host: &dyn Host) -> Findings {
        let (found, mut findings) = ClientSettings::examine(client, self.dialect, host);
        (self.diagnose)(&found, &mut findings);
        findings
    }

    fn program(&self, client: &'static Client, folder: &Path) -> Option<String> {
        Settings::in_folder(client, self.dialect, folder).ok()?.our_handlers().first()?.program()
    }

    fn runs_same_command_once(&self) -> bool {
        self.dialect.runs_same_command_once
    }

    fn graphs(&self, client: &'static Client, folder: &Path) -> Vec<String> {
        let handlers = Settings::in_folder(client, self.dialect, folder).map(|settings| settings.our_handlers());
        handlers.unwrap_or_default().iter().flat_map(|handler| handler.values("--kg")).collect()
    }
}

impl Registrar for Script {
    fn install(&self, _: &'static Client, folder: &Path, program: &str) -> io::Result<FilePlan> {
        install::script::install(self, folder, program)
    }

    fn uninstall(&self, _: &'static Client, folder: &Path) -> io::Result<FilePlan> {
        install::script::uninstall(self, folder)
    }

    fn examine(&self, client: &'static Client, host: &dyn Host) -> Findings {
        doctor::script::examine(client, self, host)
    }

    fn program(&self, _: &'static Client, folder: &Path) -> Option<String> {
        self.read(&folder.join(self.file)).ok()?.command.into_iter().next()
    }
}
