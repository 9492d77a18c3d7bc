//! saved_files
