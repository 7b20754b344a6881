//! Lets a property's accessor run without a borrow of its object.
//!
//! An error runs every user's Logger, which may free the object, and gdext aborts if that happens
//! during a borrow. A `gd_self` method takes none. But gdext also checks at compile time that an
//! accessor can be called on a reference, so an accessor takes either.

use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

pub trait Receiver<T> {
    /// Takes something out of the object. The borrow ends before this returns.
    fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R;

    /// It takes no borrow, whose release is a system call.
    fn id(&self) -> InstanceId;
}

impl<T: GodotClass + Bounds<Declarer = bounds::DeclUser>> Receiver<T> for Gd<T> {
    fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.bind())
    }

    fn id(&self) -> InstanceId {
        self.instance_id()
    }
}

impl<T: WithBaseField> Receiver<T> for &mut T {
    fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(self)
    }

    fn id(&self) -> InstanceId {
        self.to_gd().instance_id()
    }
}
