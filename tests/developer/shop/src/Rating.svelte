<p id="rating">Four stars</p>
