//! Writing a skeleton's bones. What is written while its modifiers run lasts only until the skin
//! has been posed, after which the engine puts the game's own poses back.

use glam::Affine3A;
use godot::classes::{BoneAttachment3D, RenderingServer, Skeleton3D, SkinReference};
use godot::prelude::*;

use crate::engine::{Twin, find_in_tree};

pub fn set_poses(skeleton: &mut Gd<Skeleton3D>, poses: &[(usize, Affine3A)]) {
    for (bone, pose) in poses {
        skeleton.set_bone_pose(*bone as i32, Twin::from_core(*pose));
    }
}

/// `poses` are in the skeleton's space, parents first.
pub fn set_global_poses(skeleton: &mut Gd<Skeleton3D>, poses: &[(usize, Affine3A)]) {
    for (bone, pose) in poses {
        skeleton.set_bone_global_pose(*bone as i32, Twin::from_core(*pose));
    }
}

/// Has the skin posed anew: with the next deferred calls, or after the modifiers that are running.
pub fn touch(skeleton: &mut Gd<Skeleton3D>) {
    if skeleton.get_bone_count() > 0 {
        let position = skeleton.get_bone_pose_position(0);
        skeleton.set_bone_pose_position(0, position);
    }
}

/// Poses a skin as the skeleton would, from each bone's pose in its space. No modifier runs.
pub fn pose_skin(skeleton: &Gd<Skeleton3D>, reference: &Gd<SkinReference>, poses: &[Affine3A]) {
    let Some(skin) = reference.get_skin() else { return };
    let (mut server, rid) = (RenderingServer::singleton(), reference.get_skeleton());
    for bind in 0..skin.get_bind_count() {
        let name = GString::from(&skin.get_bind_name(bind));
        let bone =
            if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
        if let Some(pose) = usize::try_from(bone).ok().and_then(|bone| poses.get(bone)) {
            let pose = Transform3D::from_core(*pose) * skin.get_bind_pose(bind);
            server.skeleton_bone_set_transform(rid, bind, pose);
        }
    }
}

/// Makes the update that the skeleton is waiting for, if any. May run a user's script.
pub fn flush(skeleton: &Gd<Skeleton3D>) {
    let what = godot::classes::notify::Skeleton3DNotification::UPDATE_SKELETON;
    skeleton.clone().notify(what);
}

/// Puts an attachment on a bone that has this global pose, in a skeleton that is at `skeleton`.
pub fn attach(id: InstanceId, skeleton: Transform3D, pose: Transform3D) {
    let Some(mut node) = find_in_tree::<BoneAttachment3D>(id) else { return };
    if node.get_use_external_skeleton() {
        node.set_global_transform(skeleton * pose);
    } else if node.get_transform() != pose {
        node.set_transform(pose);
    }
}
