extends TestCase

const UNIFORMS := """
uniform float glow; uniform int rings; uniform vec2 drift; uniform vec4 tint : source_color;
uniform bool lit; uniform float weights[2]; uniform int style : hint_enum("A", "B", "C");
"""


func test_standard_materials() -> void:
	var a := StandardMaterial3D.new()
	var b := ORMMaterial3D.new()
	b.albedo_color = Color.BLACK
	b.roughness = 0.0
	b.uv1_scale = Vector3(5, 5, 1)
	b.emission_energy_multiplier = 5.0
	b.cull_mode = BaseMaterial3D.CULL_DISABLED
	b.render_priority = 8
	SmoothMath.lerp_material(a, a, b, 0.25)
	check_near(a.albedo_color, Color(0.75, 0.75, 0.75), 0.0001, "colour")
	check_near(a.roughness, 0.75, 0.0001, "number")
	check_near(a.uv1_scale, Vector3(2, 2, 1), 0.0001, "vector")
	check_near(a.emission_energy_multiplier, 2.0, 0.0001, "a feature that is off")
	check_eq([a.cull_mode, a.render_priority], [BaseMaterial3D.CULL_BACK, 0], "modes stay")


func test_every_stored_number_is_blended() -> void:
	for type: String in ["StandardMaterial3D", "ProceduralSkyMaterial", "FogMaterial"]:
		var into: Material = ClassDB.instantiate(type)
		var a: Material = into.duplicate()
		var b: Material = into.duplicate()
		var names := []
		for property in b.get_property_list():
			if property.type == TYPE_FLOAT and property.usage & PROPERTY_USAGE_STORAGE:
				names.append(property.name)
				b.set(property.name, a.get(property.name) * 0.5)
		SmoothMath.lerp_material(into, a, b, 0.5)
		for property: String in names:
			check_near(into.get(property), a.get(property) * 0.75, 0.001, property)


func test_a_particle_materials_ranges() -> void:
	var into := ParticleProcessMaterial.new()
	var b := ParticleProcessMaterial.new()
	b.initial_velocity_min = 4
	b.initial_velocity_max = 8
	SmoothMath.lerp_material(into, ParticleProcessMaterial.new(), b, 0.5)
	check_eq([into.initial_velocity_min, into.initial_velocity_max], [2.0, 4.0], "range")


func test_shader_materials() -> void:
	var a := _shaded({glow = 1, rings = 0, drift = Vector2.ZERO, tint = Color.RED, style = 0})
	var b := _shaded({glow = 2.0, rings = 5, drift = Vector2(4, 8), tint = Vector4.ONE, style = 2})
	var into := _shaded({lit = true, style = 0, own = 3.0}, "uniform float own;")
	SmoothMath.lerp_material(into, a, b, 0.75)
	var expected := {
		glow = 1.75,
		rings = 4,
		drift = Vector2(3, 6),
		tint = Color(1, 0.75, 0.75),
		lit = true,
		style = 0,
		own = 3.0
	}
	for uniform: String in expected:
		check_eq(into.get_shader_parameter(uniform), expected[uniform], uniform)


func test_a_refusal_changes_nothing() -> void:
	var into := _shaded({glow = 7.0})
	var a := _shaded({glow = 1.0, drift = Vector2.ONE})
	expect_error("in drift, b's value is of type String")
	SmoothMath.lerp_material(into, a, _shaded({glow = 1.0, drift = "far"}), 0.5)
	expect_error("b is null")
	SmoothMath.lerp_material(into, a, null, 0.5)
	expect_error("b is a StandardMaterial3D")
	SmoothMath.lerp_material(into, a, StandardMaterial3D.new(), 0.5)
	expect_error("has no shader")
	SmoothMath.lerp_material(into, a, ShaderMaterial.new(), 0.5)
	expect_error("t is nan")
	SmoothMath.lerp_material(into, a, a, NAN)
	check_eq(into.get_shader_parameter("glow"), 7.0, "untouched")


func _shaded(values: Dictionary, more_uniforms := "") -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type spatial;" + UNIFORMS + more_uniforms
	for uniform: String in values:
		material.set_shader_parameter(uniform, values[uniform])
	return material
