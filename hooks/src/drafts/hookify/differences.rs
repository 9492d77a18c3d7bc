//! How an imported rule differs from what hookify does with its file, in words for the user.

#[derive(Default)]
pub struct Differences(Vec<String>);

impl Differences {
    pub fn add(&mut self, difference: impl Into<String>) {
        let difference = difference.into();
        if !self.0.contains(&difference) {
            self.0.push(difference);
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        self.0
    }
}
