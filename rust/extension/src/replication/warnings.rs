//! The editor's configuration warnings.

use godot::classes::MultiplayerSynchronizer;
use godot::classes::scene_replication_config::ReplicationMode;
use godot::prelude::*;

use super::visibility::synchronizers_of;
use crate::engine::Dimension;

/// The properties that move a node, also with `global_` in front.
const MOVING: [&str; 9] = [
    "transform",
    "position",
    "basis",
    "quaternion",
    "rotation",
    "rotation_degrees",
    "scale",
    "skew",
    "origin",
];

pub fn wrong_parent<D: Dimension>() -> String {
    format!(
        "it moves its parent, which has to be a Node{0}. Make it a child of the body.",
        D::SUFFIX
    )
}

pub fn configuration_warnings<D: Dimension>(node: &Gd<Node>) -> PackedStringArray {
    let Some(body) =
        node.get_parent().filter(|parent| parent.clone().try_cast::<D::Node>().is_ok())
    else {
        return [GString::from(&format!("This node cannot work here: {}", wrong_parent::<D>()))]
            .into();
    };
    let mut warnings = PackedStringArray::new();
    for synchronizer in synchronizers_of(&body) {
        if let Some(property) = replicated_motion(&synchronizer, &body) {
            warnings.push(&format!(
                "\"{}\" also replicates the body's {property}, and the two will fight over it. \
                 Remove that property from its list, or set it to replicate \"Never\".",
                synchronizer.get_name()
            ));
        }
    }
    let replicates = |sync: &Gd<Node>| {
        sync.get_class() == node.get_class() && sync.get("replicate").booleanize()
    };
    let twin = body.get_children().iter_shared().find(|child| child != node && replicates(child));
    if let Some(twin) = twin.filter(|_| replicates(node)) {
        let name = twin.get_name();
        warnings.push(&format!("\"{name}\" replicates the same body. Remove one of the two."));
    }
    warnings
}

/// A part of the body's transform that the synchronizer keeps sending after the spawn.
fn replicated_motion(
    synchronizer: &Gd<MultiplayerSynchronizer>,
    body: &Gd<Node>,
) -> Option<String> {
    let mut config = synchronizer.get_replication_config()?;
    config.get_properties().iter_shared().find_map(|path| {
        let text = path.to_string();
        let (node, property) = text.split_once(':')?;
        let property = property.split(':').next()?;
        let moves = MOVING.contains(&property.trim_start_matches("global_"))
            && (node.is_empty() || body.get_node_or_null(node).as_ref() == Some(body));
        (moves && config.property_get_replication_mode(&path) != ReplicationMode::NEVER)
            .then(|| property.to_owned())
    })
}
