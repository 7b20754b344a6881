extends RefCounted
## Each kind of node in the engine: how to make one seen or heard, or why there is no need to.
##
## A class takes the entry of its nearest ancestor, unless that is one of the [constant BASES].

const BASES := ["Node", "CanvasItem", "Node2D", "Node3D", "VisualInstance3D", "GeometryInstance3D"]

## The methods of [code]exhibits.gd[/code] that set a node of the class up.
const SEEN := {
	"AnimatedSprite2D": ["frames"],
	"AnimatedSprite3D": ["frames"],
	"Bone2D": ["bone"],
	"BoneAttachment3D": ["attachment"],
	"Camera2D": ["camera"],
	"Camera3D": ["camera"],
	"CanvasGroup": ["holder"],
	"Control": ["painted", "painted_and_moved"],
	"CPUParticles2D": ["local_particles", "world_particles", "moved_particles"],
	"CPUParticles3D": ["local_particles", "world_particles", "moved_particles"],
	"CSGShape3D": ["solid"],
	"Decal": ["decal"],
	"GPUParticles2D": ["local_particles", "world_particles"],
	"GPUParticles3D": ["local_particles", "world_particles"],
	"GridMap": ["cells"],
	"Label3D": ["label"],
	"LightOccluder2D": ["occluder"],
	"Line2D": ["line"],
	"MeshInstance2D": ["mesh"],
	"MeshInstance3D": ["mesh"],
	"MultiMeshInstance2D": ["instances"],
	"MultiMeshInstance3D": ["instances"],
	"Node2D": ["painted", "painted_and_moved"],
	"Node3D": ["holder"],
	"OmniLight3D": ["light"],
	"PointLight2D": ["light"],
	"Polygon2D": ["polygon"],
	"RemoteTransform2D": ["remote"],
	"RemoteTransform3D": ["remote"],
	"Skeleton2D": ["skeleton"],
	"Skeleton3D": ["skeleton"],
	"SoftBody3D": ["cloth"],
	"SpotLight3D": ["light"],
	"Sprite2D": ["sprite"],
	"Sprite3D": ["sprite"],
	"TileMap": ["tiles", "tile_shadows"],
	"TileMapLayer": ["tiles", "tile_shadows"],
	"TouchScreenButton": ["button"],
}

## Where Smooth falls short of the built-in interpolation, and the manual says so.
const UNBLENDED := ["CPUParticles3D, moved_particles, inserted, built-in true"]

const HEARD := ["AudioListener2D", "AudioListener3D", "AudioStreamPlayer2D", "AudioStreamPlayer3D"]

const EXCUSED := {
	"It has no place in a 2D or 3D world":
	[
		"AnimationMixer",
		"AudioStreamPlayer",
		"CanvasLayer",
		"HTTPRequest",
		"MissingNode",
		"MultiplayerSpawner",
		"MultiplayerSynchronizer",
		"NavigationAgent2D",
		"NavigationAgent3D",
		"Node",
		"ResourcePreloader",
		"ShaderGlobalsOverride",
		"StatusIndicator",
		"Timer",
		"Viewport",
		"WorldEnvironment",
	],
	"It is neither seen nor heard, and carries its children like any node":
	[
		"CollisionObject2D",
		"CollisionObject3D",
		"CollisionPolygon2D",
		"CollisionPolygon3D",
		"CollisionShape2D",
		"CollisionShape3D",
		"GeometryInstance3D",
		"ImporterMeshInstance3D",
		"Joint2D",
		"Joint3D",
		"LightmapProbe",
		"Marker2D",
		"Marker3D",
		"NavigationLink2D",
		"NavigationLink3D",
		"NavigationObstacle2D",
		"NavigationObstacle3D",
		"NavigationRegion2D",
		"NavigationRegion3D",
		"Path2D",
		"Path3D",
		"PathFollow2D",
		"PathFollow3D",
		"RayCast2D",
		"RayCast3D",
		"RootMotionView",
		"ShapeCast2D",
		"ShapeCast3D",
		"SpringArm3D",
		"VehicleWheel3D",
		"VisibleOnScreenNotifier2D",
		"VisibleOnScreenNotifier3D",
		"VisualInstance3D",
	],
	"What it does is the same wherever it is":
	["CanvasModulate", "DirectionalLight2D", "DirectionalLight3D"],
	"It is placed like a decal or a sprite, and what it does has no edge that a pixel could show":
	[
		"BackBufferCopy",
		"FogVolume",
		"GPUParticlesAttractor3D",
		"GPUParticlesCollision3D",
		"LightmapGI",
		"OccluderInstance3D",
		"ReflectionProbe",
		"VoxelGI",
	],
	"It follows the camera, which pixels/parts_test has": ["Parallax2D", "ParallaxLayer"],
	"It poses bones, which timed/values/modifiers_test has":
	["SkeletonModifier3D", "SpringBoneCollision3D"],
	"It takes an XR interface, which pixels/xr_test has": ["XRCamera3D", "XRNode3D", "XROrigin3D"],
	"It takes a headset's runtime":
	[
		"OpenXRCompositionLayer",
		"OpenXRHand",
		"OpenXRRenderModel",
		"OpenXRRenderModelManager",
		"OpenXRVisibilityMask",
		"XRFaceModifier3D",
	],
}


## The classes that a game can make a node of.
static func classes() -> Array:
	var all := Array(ClassDB.get_inheriters_from_class("Node")) + ["Node"]
	var is_usable := func(name: String) -> bool:
		return (
			ClassDB.class_get_api_type(name) == ClassDB.API_CORE and ClassDB.can_instantiate(name)
		)
	all.sort()
	return all.filter(is_usable)


## The class whose entry counts for this one, or nothing.
static func entry_of(name: String) -> String:
	var excused: Array = EXCUSED.values().reduce(func(all, some): return all + some)
	var entry := name
	while entry not in SEEN and entry not in HEARD and entry not in excused and entry not in BASES:
		entry = ClassDB.get_parent_class(entry)
	return "" if entry in BASES and entry != name else entry
