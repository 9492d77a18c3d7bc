mod tail;
mod typed;
