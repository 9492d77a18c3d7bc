//! From the corrections in a history to a corpus, and a policy replayed over it.
