// Shows the other side on the inner faces of a box behind the doorway. A flat pane would be cut
// by the camera's near plane just before the crossing.
shader_type spatial;
render_mode unshaded, cull_front;

uniform sampler2D view : source_color, filter_nearest;

void fragment() {
	ALBEDO = texture(view, SCREEN_UV).rgb;
}
