# Generated kernels run in Oclgrind with no race or stray access
need_every_feature
need_packages oclgrind

CARGO_FLAGS=${every_feature[*]} .ci/oclgrind
