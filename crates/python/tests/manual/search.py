import ridgepair

pipeline = ridgepair.Pipeline()
print(pipeline.enroll("my.gallery", ["ann.png", "bob.png"]).failed)

latent = pipeline.latent("latent.png")
ranking = pipeline.load("my.gallery").search(latent, top=10)
for found in ranking.candidates:
    print(found.id, found.score, found.false_match_rate)
print(ranking.hit, pipeline.quality(latent))

ridges, first, step = latent.field("ridges")
