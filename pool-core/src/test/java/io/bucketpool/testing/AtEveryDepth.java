package io.bucketpool.testing;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** Marks tests that have cases at each {@link Depth}. A case that does not ask which is due would run at all three. */
@Tag("usual")
@Tag("deep")
@Tag("exhaustive")
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface AtEveryDepth {}
