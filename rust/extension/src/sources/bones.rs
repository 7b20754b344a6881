//! Reading a skeleton: its bones, its ragdoll, and what hangs on it.

use glam::Affine3A;
use godot::classes::{
    BoneAttachment3D, MeshInstance3D, PhysicalBone3D, PhysicalBoneSimulator3D, Skeleton3D,
    SkeletonModifier3D, SkinReference,
};
use godot::prelude::*;
use smooth_core::value::{Bones, Simulated};
use smooth_core::{Affine, is_usable};

use crate::engine::raw::node::Class;
use crate::engine::{EngineNode, Twin, find_in_tree, walk_ids};

/// The skeleton as it stands, with no past.
pub fn at_rest(skeleton: &Gd<Skeleton3D>) -> Bones {
    let parent = |bone| usize::try_from(skeleton.get_bone_parent(bone)).ok();
    Bones::new((0..skeleton.get_bone_count()).map(parent).collect(), poses(skeleton))
}

/// Each bone's pose against its parent.
pub fn poses(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_pose(bone).to_core()).collect()
}

/// Internal children count: physical bones that are the skeleton's own children have such a one.
pub fn simulators(skeleton: &Gd<Skeleton3D>) -> impl Iterator<Item = Gd<PhysicalBoneSimulator3D>> {
    children(skeleton.upcast_ref()).into_iter()
}

/// The attachments that follow a bone of this skeleton, wherever they are, each with that bone.
pub fn attachments(skeleton: &Gd<Skeleton3D>) -> Vec<(InstanceId, i32)> {
    let listener = |connection: VarDictionary| {
        let callable = connection.get("callable")?.try_to::<Callable>().ok()?;
        find_in_tree::<BoneAttachment3D>(callable.object_id()?)
    };
    let follows = |node: &Gd<BoneAttachment3D>| {
        (0..skeleton.get_bone_count()).contains(&node.get_bone_idx()) && !node.get_override_pose()
    };
    let connections = skeleton.get_signal_connection_list("skeleton_updated");
    let nodes = connections.iter_shared().filter_map(listener).filter(follows);
    nodes.map(|node| (node.instance_id(), node.get_bone_idx())).collect()
}

/// Whether it has spring bones, which take a step in each run of the modifiers, however short.
pub fn has_springs(skeleton: &Gd<Skeleton3D>) -> bool {
    let modifiers = children::<SkeletonModifier3D>(skeleton.upcast_ref());
    modifiers.iter().any(|it| it.is_class("SpringBoneSimulator3D") && it.is_active())
}

/// What binds meshes to the skeleton: those among its children, its siblings and their children.
pub fn skins(skeleton: &Gd<Skeleton3D>) -> Vec<Gd<SkinReference>> {
    let mut skins = Vec::new();
    let root = skeleton.get_parent().map_or(skeleton.instance_id(), |it| it.instance_id());
    walk_ids(root, |id, depth, _| {
        static MESH: Class = Class::new("MeshInstance3D");
        let is_bound = |mesh: &Gd<MeshInstance3D>| {
            mesh.try_get_node_as(&mesh.get_skeleton_path()).as_ref() == Some(skeleton)
        };
        let mesh = MESH.has(id).then(|| find_in_tree(id)).flatten().filter(is_bound);
        skins.extend(mesh.and_then(|it| it.get_skin_reference()).filter(|it| !skins.contains(it)));
        depth < 2
    });
    skins
}

/// Where the physics has put the bones that `simulator` poses, each with its body.
pub fn simulated(
    skeleton: &Gd<Skeleton3D>,
    simulator: &Gd<PhysicalBoneSimulator3D>,
) -> Vec<(InstanceId, Simulated)> {
    let influence = simulator.get_influence().min(1.0);
    if !(simulator.is_active() && simulator.is_simulating_physics() && influence > 0.0) {
        return Vec::new();
    }
    let is_internal = !skeleton.get_children().contains(simulator);
    let holder: &Node = if is_internal { skeleton.upcast_ref() } else { simulator.upcast_ref() };
    let read = |body: Gd<PhysicalBone3D>| {
        let bone = usize::try_from(body.get_bone_id()).ok()?;
        let offset = body.get_body_offset().to_core().try_inverse()?;
        let pose = body.get_global_transform().to_core() * offset;
        let is_valid = bone < skeleton.get_bone_count() as usize && is_usable(&pose);
        (is_valid && body.is_simulating_physics())
            .then_some((body.instance_id(), Simulated { bone, pose, influence }))
    };
    children(holder).into_iter().filter_map(read).collect()
}

fn children<T: EngineNode>(parent: &Node) -> Vec<Gd<T>> {
    let all = parent.get_children_ex().include_internal(true).done();
    all.iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}
