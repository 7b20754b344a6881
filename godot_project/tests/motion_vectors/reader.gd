extends CompositorEffect
## Reads how many pixels the renderer takes the middle of its picture to have moved to the right.

const SOURCE := """#version 450
layout(binding = 0) uniform sampler2D vectors;
layout(binding = 1) buffer Middle { float moved; };
void main() {
	ivec2 size = textureSize(vectors, 0);
	moved = -size.x * texelFetch(vectors, size / 2, 0).x;
}"""

var _device := RenderingServer.get_rendering_device()
var _middle := _device.storage_buffer_create(16)
var _sampler := _device.sampler_create(RDSamplerState.new())
var _shader: RID
var _pipeline: RID


func _init() -> void:
	needs_motion_vectors = true
	var code := RDShaderSource.new()
	code.source_compute = SOURCE
	_shader = _device.shader_create_from_spirv(_device.shader_compile_spirv_from_source(code))
	_pipeline = _device.compute_pipeline_create(_shader)


func pixels() -> float:
	return _device.buffer_get_data(_middle).decode_float(0)


func release() -> void:
	enabled = false
	for rid: RID in [_shader, _middle, _sampler]:
		_device.free_rid(rid)


func _render_callback(_stage: int, data: RenderData) -> void:
	var vectors: RID = data.get_render_scene_buffers().get_velocity_layer(0)
	var uniforms: Array[RDUniform] = [
		_uniform(0, RenderingDevice.UNIFORM_TYPE_SAMPLER_WITH_TEXTURE, [_sampler, vectors]),
		_uniform(1, RenderingDevice.UNIFORM_TYPE_STORAGE_BUFFER, [_middle]),
	]
	var list := _device.compute_list_begin()
	_device.compute_list_bind_compute_pipeline(list, _pipeline)
	_device.compute_list_bind_uniform_set(
		list, UniformSetCacheRD.get_cache(_shader, 0, uniforms), 0
	)
	_device.compute_list_dispatch(list, 1, 1, 1)
	_device.compute_list_end()


func _uniform(binding: int, type: int, rids: Array) -> RDUniform:
	var uniform := RDUniform.new()
	uniform.binding = binding
	uniform.uniform_type = type
	for rid: RID in rids:
		uniform.add_id(rid)
	return uniform
