shader_type spatial;
render_mode cull_disabled, unshaded;

varying vec3 tint;

void vertex() {
	float pick = fract(float(INSTANCE_ID) * 0.618);
	float facing = abs(normalize(MODEL_MATRIX[2].xyz).y);
	tint = mix(vec3(0.34, 0.72, 1.0), vec3(1.0, 0.64, 0.28), step(0.8, pick)) * (0.35 + 0.65 * facing);
}

void fragment() {
	ALBEDO = tint;
}
