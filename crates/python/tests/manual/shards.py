import ray
import ridgepair
from ridgepair.cluster import ShardedGallery

ray.init()
gallery = ShardedGallery(["0.gallery", "1.gallery"], create=True)
gallery.enroll(["ann.png", "bob.png"])
print(gallery.search(ridgepair.Pipeline().latent("latent.png")).candidates)
