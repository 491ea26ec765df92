//! Systems without a pollable timer.

use crate::error::{Error, Result, Status};

pub const SURVIVES_FORK: bool = false;

pub enum Alarm {}

impl Alarm {
    pub fn open() -> Result<Self> {
        let text = "this system has no pollable timer; use tn_timers_set_wakeup";
        Err(Error::new(Status::System, text))
    }

    pub fn descriptor(&self) -> i32 {
        match *self {}
    }

    pub fn take_number_of(&mut self, _inherited: &mut Self) {
        match *self {}
    }

    pub fn set(&mut self, _time: Option<u64>) {
        match *self {}
    }
}
