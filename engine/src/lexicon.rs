//! The words by which a person corrects an agent.
