%YAML:1.0
---
tablesight_format: 1
image_width: 1280
image_height: 720
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 900.5, 0.0, 640.25, 0.0, 901.0, 355.0, 0.0, 0.0, 1.0 ]
distortion_coefficients: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [ 0.1, -0.2, 1e-05, 0.002, 0.05 ]
